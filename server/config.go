package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/layago/laya-go/engine"
)

// Defaults of a [Config].
const (
	DefaultMaxQueuedTokens = 32 << 10
	DefaultMaxBodyBytes    = 32 << 20
	DefaultBodyTimeout     = 10 * time.Second
)

// Config sets up a [Handler]. The zero value is safe on a loopback address.
type Config struct {
	// APIKey, if set, is the bearer token that requests must carry.
	APIKey string
	// Hosts are the names that a server with no key answers to, besides localhost and IP addresses. "*" is any name.
	Hosts []string
	// RootPath is a prefix, such as "/laya", under which the routes are served too.
	RootPath string

	// Strict leaves out of System One responses every field that TypeSafe's own service does not send.
	Strict bool
	// RefuseTruncation refuses a state that would be cut, whatever the request says.
	RefuseTruncation bool
	// TournamentGroup, if set, answers each choice of more options than this by rounds.
	TournamentGroup int

	MaxQueuedTokens int           // work under way at which requests get 503
	MaxConcurrent   int           // requests under way at which others get 503; 0: tokens alone decide
	MaxTokenBudget  int           // the largest max_len and head_max_len; 0: 8,192
	MaxBodyBytes    int           // of a body, both as sent and decompressed
	BodyTimeout     time.Duration // for a body to arrive

	// Revision, if set, gives /health the hub commit of a loaded model, or "" if it has none.
	Revision func(model string) string

	// Logger gets a line for each request, with none of its text. If nil, it is [slog.Default].
	Logger *slog.Logger
}

var rootPathPattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func (c Config) withDefaults() (Config, error) {
	c.RootPath = strings.TrimRight(c.RootPath, "/")
	switch {
	case min(c.MaxQueuedTokens, c.MaxConcurrent, c.MaxTokenBudget, c.MaxBodyBytes) < 0 || c.BodyTimeout < 0:
		return c, errors.New("a server's limits must not be negative")
	case c.TournamentGroup < 0 || c.TournamentGroup == 1:
		return c, fmt.Errorf("a tournament's group needs at least 2 options, not %d", c.TournamentGroup)
	case !rootPathPattern.MatchString(c.RootPath):
		return c, fmt.Errorf("the root path must be like /laya, not %q", c.RootPath)
	}
	c.MaxQueuedTokens = cmp.Or(c.MaxQueuedTokens, DefaultMaxQueuedTokens)
	c.MaxTokenBudget = cmp.Or(c.MaxTokenBudget, engine.MaxTokens)
	c.MaxBodyBytes = cmp.Or(c.MaxBodyBytes, DefaultMaxBodyBytes)
	c.BodyTimeout = cmp.Or(c.BodyTimeout, DefaultBodyTimeout)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c, nil
}
