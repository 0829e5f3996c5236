// Package embedded hosts a queue in this process: a NATS server with JetStream, on one machine's disk.
// It is apart from package queue so that a program with an outside cluster does not link a server.
package embedded

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/layago/laya-go/queue"
)

// DefaultAddr is NATS's usual port, on loopback.
const DefaultAddr = "127.0.0.1:4222"

// ErrInUse refuses a folder that a running server has.
var ErrInUse = errors.New("another process hosts the queue")

// Config sets up a [Server]. Only Dir is required.
type Config struct {
	// Dir keeps the queue, rows and all. It is created, and made private to this user.
	Dir string
	// Addr is HOST:PORT, where port 0 picks a free one. One that other machines can reach needs a Login.
	Addr  string
	Login queue.Login
	// TLS, if set, is required of other processes. Without it, the login and the rows cross the network in the clear.
	TLS *tls.Config
}

// Server is a running queue.
type Server struct {
	nats  *server.Server
	lock  *flock.Flock
	login queue.Login
}

// Start returns once the server takes connections. Jobs that an earlier server left in the folder can be resumed.
func Start(ctx context.Context, config Config) (*Server, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(os.MkdirAll(config.Dir, 0o700), os.Chmod(config.Dir, 0o700)); err != nil {
		return nil, fmt.Errorf("cannot keep the queue: %w", err)
	}
	s := &Server{lock: flock.New(filepath.Join(config.Dir, "lock")), login: config.Login}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot keep the queue: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w in %s", ErrInUse, config.Dir)
	}
	if s.nats, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	log := &fatalLog{}
	s.nats.SetLogger(log, false, false)
	s.nats.Start()
	for !s.nats.ReadyForConnections(100 * time.Millisecond) {
		if cause := log.cause.Load(); cause != nil {
			return nil, errors.Join(fmt.Errorf("cannot host the queue: %s", *cause), s.Close())
		} else if ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), s.Close())
		}
	}
	return s, nil
}

func (c Config) options() (*server.Options, error) {
	addr, err := net.ResolveTCPAddr("tcp", cmp.Or(c.Addr, DefaultAddr))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the queue's address must be HOST:PORT: %w", err)
	case c.Dir == "":
		return nil, errors.New("the queue needs a folder")
	case (c.Login.User == "") != (c.Login.Password == "") || c.Login.Password != "" && c.Login.Token != "":
		return nil, errors.New("a login is a user with a password, or a token")
	case !addr.IP.IsLoopback() && c.Login == queue.Login{}:
		return nil, fmt.Errorf("other machines could reach %s; set NATS_TOKEN, or NATS_USER and NATS_PASSWORD", c.Addr)
	}
	host, _, _ := net.SplitHostPort(addr.String()) // the address that was checked, not a name to look up again
	return &server.Options{
		Host: host, Port: cmp.Or(addr.Port, server.RANDOM_PORT), JetStream: true, StoreDir: c.Dir, NoSigs: true,
		Username: c.Login.User, Password: c.Login.Password, Authorization: c.Login.Token, TLSConfig: c.TLS,
	}, nil
}

// Addr returns the HOST:PORT that the server listens on.
func (s *Server) Addr() string { return s.nats.Addr().String() }

// Connect returns a client that reaches the server within this process, and so needs no credentials of its own.
func (s *Server) Connect(ctx context.Context, config queue.Config) (*queue.Client, error) {
	config.Options = []nats.Option{nats.InProcessServer(s.nats), s.login.Option()}
	return queue.Connect(ctx, "", config)
}

// Close stops the server, and leaves its folder.
func (s *Server) Close() error {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	return s.lock.Unlock()
}

// fatalLog keeps why a server could not start, which it reports nowhere else.
type fatalLog struct{ cause atomic.Pointer[string] }

func (l *fatalLog) Fatalf(format string, v ...any) {
	l.cause.CompareAndSwap(nil, new(fmt.Sprintf(format, v...)))
}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
