// Package cli holds what the commands share: how they run, the flags that load a model, and progress.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs a command until it ends or is interrupted, and exits.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(Run(ctx, root))
}

// Run runs a command, prints its error and returns the exit status.
func Run(ctx context.Context, root *cobra.Command) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		Notef(root, "interrupted")
		return 130
	case isClosedPipe(err):
		return 141 // silently, as a shell reports SIGPIPE
	default:
		Notef(root, "%v", err)
		return 1
	}
}

// OutliveClosedPipe lets a command tidy up when the reader of its output has gone: the write fails, where it would end the process.
func OutliveClosedPipe() { signal.Ignore(syscall.SIGPIPE) }

func isClosedPipe(err error) bool {
	write, ok := errors.AsType[*os.PathError](err) // a socket's error is of another type
	return ok && errors.Is(write, syscall.EPIPE)
}

// noting keeps lines from several goroutines whole.
var noting sync.Mutex

// Notef prints a line on standard error, after the program's name.
func Notef(cmd *cobra.Command, format string, args ...any) {
	noting.Lock()
	defer noting.Unlock()
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", cmd.Root().Name(), Printable(fmt.Sprintf(format, args...)))
}

// Interject is [Notef] from another goroutine than that of a [Meter], whose bar it writes over.
func Interject(cmd *cobra.Command, message string) {
	if TerminalWidth(cmd.ErrOrStderr()) > 0 {
		fmt.Fprint(cmd.ErrOrStderr(), "\r\x1b[K")
	}
	Notef(cmd, "%s", message)
}

// Warn prints each warning on standard error.
func Warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		Notef(cmd, "warning: %s", warning)
	}
}
