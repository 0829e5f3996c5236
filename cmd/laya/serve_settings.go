package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server"
)

const defaultHost, defaultPort = "127.0.0.1", "8000"

// serveSettings come from flags and from laya-serve's variables. A flag wins.
type serveSettings struct {
	addr     string
	noAuth   bool
	logLevel slog.Level
	config   server.Config

	model     *cli.ModelFlags
	router    laya.RouterConfig
	preload   bool
	preloaded []string
	revisions revisions
}

func (s *serveSettings) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.addr, "addr", net.JoinHostPort(defaultHost, defaultPort), "listen on `HOST:PORT`")
	flags.BoolVar(&s.noAuth, "no-auth", false, "serve an address that is not loopback without LAYA_API_KEY")
	flags.StringSliceVar(&s.config.Hosts, "allow-host", nil, "with no key, also answer to this host `NAME`, or * for any; may be repeated")
	flags.BoolVar(&s.config.Strict, "strict", false, "send only the fields that TypeSafe's own service sends")
	flags.BoolVar(&s.config.RefuseTruncation, "refuse-truncation", false, "refuse a text that does not fit, where it would be cut")
	flags.IntVar(&s.config.MaxQueuedTokens, "max-queued-tokens", server.DefaultMaxQueuedTokens, "answer 503 while this many tokens are under way")
	s.model = cli.AddModelFlags(cmd)
	cmd.Flag("model").Usage = "serve only this folder, Hugging Face id or checkpoint (default: route among Laya's own)"
	flags.StringToStringVar(&s.router.Models, "register", nil, "add a model to route to, or replace one, as `NAME=MODEL`; may be repeated")
	flags.StringVar(&s.router.Default, "default-model", "", "route to the model of this `NAME` when the language is unclear (default multilingual)")
	for _, name := range []string{"addr", "allow-host", "max-queued-tokens", "default-model"} {
		cli.Complete(cmd, name)
	}
}

// variable returns the value of LAYA_name. A blank one counts as unset.
func variable(name string) string { return strings.TrimSpace(os.Getenv("LAYA_" + name)) }

// fromVariable sets a field from a variable, if that is set.
func fromVariable[T any](name string, field *T, parse func(string) (T, error)) (err error) {
	if value := variable(name); value != "" {
		if *field, err = parse(value); err != nil {
			return fmt.Errorf("LAYA_%s=%q: %w", name, value, err)
		}
	}
	return nil
}

func (s *serveSettings) readEnvironment(cmd *cobra.Command) error {
	unless := func(flag, name string) string {
		if cmd.Flags().Changed(flag) {
			return ""
		}
		return name
	}
	if !cmd.Flags().Changed("addr") {
		s.addr = net.JoinHostPort(strings.Trim(cmp.Or(variable("HOST"), defaultHost), "[]"), cmp.Or(variable("PORT"), defaultPort))
	}
	c := &s.config
	c.APIKey, c.RootPath = variable("API_KEY"), variable("ROOT_PATH")
	s.router.Default = cmp.Or(s.router.Default, variable("DEFAULT_MODEL"))
	s.preload, s.preloaded = true, strings.Fields(strings.ReplaceAll(variable("MODELS"), ",", " "))
	err := errors.Join(
		fromVariable(unless("strict", "JEV_STRICT"), &c.Strict, parseSwitch),
		fromVariable(unless("max-queued-tokens", "MAX_QUEUED_TOKENS"), &c.MaxQueuedTokens, parseCount),
		fromVariable(unless("threads", "THREADS"), &s.model.Threads, parseCount),
		fromVariable(unless("register", "EXTRA_MODELS"), &s.router.Models, parseSources),
		fromVariable("MAX_CONCURRENT", &c.MaxConcurrent, parseCount),
		fromVariable("MAX_TOKEN_BUDGET", &c.MaxTokenBudget, parseCount),
		fromVariable("MAX_BODY_BYTES", &c.MaxBodyBytes, parseCount),
		fromVariable("BODY_READ_TIMEOUT", &c.BodyTimeout, parseSeconds),
		fromVariable("TOURNAMENT_GROUP", &c.TournamentGroup, parseCount),
		fromVariable("LOG_LEVEL", &s.logLevel, parseLevel),
		fromVariable("PRELOAD", &s.preload, parseSwitch),
		fromVariable("AUTO_TASK", &s.router.MatchWorkflows, parseSwitch),
		fromVariable("MAX_LOADED", &s.router.MaxLoaded, parseCount),
		fromVariable("IDLE_UNLOAD_SECONDS", &s.router.IdleTimeout, parseSeconds),
	)
	if err == nil && !s.routes() && (cmd.Flags().Changed("register") || cmd.Flags().Changed("default-model")) {
		return errors.New("--register and --default-model are for routing; leave out --model")
	}
	return err
}

// ignored lists the variables that are set to no purpose.
func (s *serveSettings) ignored() (set []string) {
	names := []string{"MAX_BATCH_TOKENS"}
	if !strings.EqualFold(variable("DEVICE"), "cpu") {
		names = append(names, "DEVICE")
	}
	if !s.routes() {
		names = append(names, "MODELS", "EXTRA_MODELS", "DEFAULT_MODEL", "PRELOAD", "AUTO_TASK", "MAX_LOADED", "IDLE_UNLOAD_SECONDS")
	}
	for _, name := range names {
		if variable(name) != "" {
			set = append(set, "LAYA_"+name)
		}
	}
	return set
}

func parseSwitch(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("must be 1 or 0")
}

func parseCount(value string) (int, error) {
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, errors.New("must be a whole number from 0 to 2147483647")
	}
	return int(n), nil
}

func parseSeconds(value string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(value, 64)
	if inRange := seconds >= 0 && seconds <= 1e9; err != nil || !inRange {
		return 0, errors.New("must be a number of seconds")
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// parseLevel takes uvicorn's names.
func parseLevel(value string) (slog.Level, error) {
	level, known := map[string]slog.Level{
		"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn,
		"warning": slog.LevelWarn, "error": slog.LevelError, "critical": slog.LevelError + 1,
	}[strings.ToLower(value)]
	if !known {
		return 0, errors.New("must be debug, info, warning, error or critical")
	}
	return level, nil
}

func parseSources(value string) (map[string]string, error) {
	problem := errors.New("must be a JSON object of name to a folder, a hub id or [repo, subfolder]")
	var given map[string]json.RawMessage
	if json.Unmarshal([]byte(value), &given) != nil {
		return nil, problem
	}
	sources := map[string]string{}
	for name, source := range given {
		parts := make([]string, 1)
		if json.Unmarshal(source, &parts[0]) != nil && (json.Unmarshal(source, &parts) != nil || len(parts) != 2) {
			return nil, problem
		}
		if sources[name] = parts[0]; len(parts) == 2 {
			sources[name] += strings.TrimSuffix(path.Clean("/"+parts[1]), "/")
		}
	}
	return sources, nil
}
