package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/queue"
	"github.com/layago/laya-go/queue/embedded"
)

// host is a queue in this process, and perhaps a worker on it.
type host struct {
	server    *embedded.Server
	client    *queue.Client
	dir       string
	resumable bool // the folder is beside the output, and not a temporary one
	stopWork  func() error
}

func startHost(cmd *cobra.Command, addr, output string) (_ *host, err error) {
	config := embedded.Config{Addr: addr}
	if config.Login, err = queue.EnvironmentLogin(); err != nil {
		return nil, err
	}
	if config.TLS, err = hostCertificate(); err != nil {
		return nil, err
	}
	h := &host{resumable: output != "", stopWork: func() error { return nil }}
	if h.resumable {
		if _, err := os.Stat(filepath.Dir(output)); err != nil {
			return nil, fmt.Errorf("cannot write beside %s: %w", output, err)
		}
		h.dir = filepath.Join(filepath.Dir(output), "."+filepath.Base(output)+".queue")
	} else if h.dir, err = os.MkdirTemp("", "laya-queue-"); err != nil {
		return nil, err
	}
	_, absent := os.Stat(h.dir)
	config.Dir = h.dir
	if h.server, err = embedded.Start(cmd.Context(), config); err != nil {
		// Of two runs that start together, both may have found no folder.
		if (absent != nil || !h.resumable) && !errors.Is(err, embedded.ErrInUse) {
			err = errors.Join(err, os.RemoveAll(h.dir))
		}
		return nil, err
	}
	if h.client, err = h.server.Connect(cmd.Context(), queue.Config{Notify: notifier(cmd)}); err != nil {
		return nil, errors.Join(err, h.server.Close())
	}
	cli.Notef(cmd, "hosting the queue at %s; laya worker --nats joins it", h.server.Addr())
	return h, nil
}

func hostCertificate() (*tls.Config, error) {
	cert, key := os.Getenv("LAYA_QUEUE_CERT"), os.Getenv("LAYA_QUEUE_KEY")
	if cert == "" && key == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(cert, key)
	if unread, ok := errors.AsType[*os.PathError](err); ok {
		err = unread.Err // the path may be the key itself
	}
	if err != nil {
		return nil, fmt.Errorf("LAYA_QUEUE_CERT and LAYA_QUEUE_KEY must name a certificate's file and its key's: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// work loads the model, and works on the queue until the host is closed.
func (h *host) work(cmd *cobra.Command, model *cli.ModelFlags) (laya.Identity, error) {
	agent, err := model.Load(cmd)
	if err != nil {
		return laya.Identity{}, err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	ended := make(chan error, 1)
	go func() {
		// Nobody would wait for the results of a drain.
		err := h.client.Work(ctx, agent, queue.Worker{Drain: -1, Quiet: true})
		if err != nil {
			cli.Interject(cmd, fmt.Sprintf("this process has stopped working on the job: %v", err))
		}
		ended <- err
	}()
	h.stopWork = func() error {
		stop()
		if healthy := <-ended == nil; healthy {
			return agent.Close()
		}
		return nil // it has been reported, and closing a hung model would hang too
	}
	return agent.Identity()
}

// close keeps the folder only if it holds a job that can be resumed.
func (h *host) close(ctx context.Context) error {
	workErr := h.stopWork()
	jobs, jobsErr := h.client.Jobs(context.WithoutCancel(ctx))
	h.client.Close()
	err := errors.Join(workErr, h.server.Close())
	if !h.resumable || jobsErr == nil && !slices.ContainsFunc(jobs, func(j queue.JobInfo) bool { return j.Resumable }) {
		err = errors.Join(err, os.RemoveAll(h.dir))
	}
	return err
}
