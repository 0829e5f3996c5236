package bench

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// temporaryFolder returns one that is removed however this process ends, since a process of its own keeps it.
func temporaryFolder(ctx context.Context) (dir string, remove func() error, err error) {
	keeper, err := childJob{KeepFolder: true}.start(context.WithoutCancel(ctx))
	if err != nil {
		return "", nil, err
	}
	if err := keeper.receive(&dir); err != nil {
		return "", nil, keeper.finish(err)
	}
	return dir, func() error { return keeper.finish(nil) }, nil
}

// keepFolder makes a folder, and removes it when standard input ends, as it does at the latest with the parent.
func keepFolder() error {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	dir, err := os.MkdirTemp("", "laya-bench-")
	if err != nil {
		return err
	}
	if err = send(dir); err == nil {
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	if os.RemoveAll(dir) != nil {
		time.Sleep(time.Second) // for a child that is still letting go of its files
	}
	return errors.Join(err, os.RemoveAll(dir))
}
