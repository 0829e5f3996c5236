package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/layago/laya-go/internal/textfile"
)

const (
	defaultTimeout = 10 * time.Second
	longestTimeout = 365 * 24 * time.Hour
	maxTokenBytes  = 1 << 16
)

// clientFromEnvironment reads the variables of huggingface_hub, with its defaults and precedence.
func clientFromEnvironment() (*client, error) {
	c := &client{
		offline:  isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		symlinks: !isTrue(os.Getenv("HF_HUB_DISABLE_SYMLINKS")),
		attempts: 5,
		progress: func(string, int64, int64) {},
	}
	home := pathVariable("HF_HOME")
	if caches := cmp.Or(pathVariable("XDG_CACHE_HOME"), expand("~/.cache")); home == "" && caches != "" {
		home = filepath.Join(caches, "huggingface")
	}
	inHome := func(name string) string {
		if home == "" {
			return ""
		}
		return filepath.Join(home, name)
	}
	if c.cache = cmp.Or(pathVariable("HF_HUB_CACHE"), pathVariable("HUGGINGFACE_HUB_CACHE"), inHome("hub")); c.cache == "" {
		return nil, errors.New("there is no home folder to keep downloads in; set HF_HOME")
	}
	if !isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		c.token = findToken(cmp.Or(pathVariable("HF_TOKEN_PATH"), inHome("token")))
	}
	var err error
	c.endpoint, err = url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || c.endpoint.Host == "" || c.endpoint.Scheme != "https" && c.endpoint.Scheme != "http" {
		return nil, errors.New("HF_ENDPOINT is not an address that starts with https:// or http://")
	}
	if c.headTimeout, err = timeoutVariable("HF_HUB_ETAG_TIMEOUT"); err != nil {
		return nil, err
	}
	c.stallTimeout, err = timeoutVariable("HF_HUB_DOWNLOAD_TIMEOUT")
	return c, err
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func pathVariable(name string) string { return expand(os.Getenv(name)) }

// expand replaces a leading ~ and the variables that are set. It returns "" if it needs a home and there is none.
func expand(name string) string {
	if name == "~" || strings.HasPrefix(filepath.ToSlash(name), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		name = home + name[1:]
	}
	return os.Expand(name, func(variable string) string { return cmp.Or(os.Getenv(variable), "$"+variable) })
}

func findToken(file string) string {
	token := cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))
	if token == "" {
		text, _ := textfile.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file), maxTokenBytes) // most users have none
		token = string(text)
	}
	return strings.TrimSpace(token)
}

func timeoutVariable(name string) (time.Duration, error) {
	text := cmp.Or(strings.TrimSpace(os.Getenv(name)), "0")
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds >= 0) {
		return 0, fmt.Errorf("%s is %q; want a number of seconds", name, text)
	}
	return cmp.Or(time.Duration(min(seconds, longestTimeout.Seconds())*float64(time.Second)), defaultTimeout), nil
}
