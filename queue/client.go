package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// DefaultExpiry is how long a job outlives its submitter.
	DefaultExpiry = 24 * time.Hour

	maxReplicas   = 5 // JetStream's
	minPayload    = 4 * headerRoom
	retryPause    = 250 * time.Millisecond
	answerTimeout = 3 * time.Second
	// operationTimeout outlasts two elections of a leader, which start after 4 to 9 seconds. It bounds what is not retried for ever.
	operationTimeout = 30 * time.Second
	noticeAfter      = 3 * time.Second
	repeatAfter      = time.Minute
)

// Config sets up a [Client]. The zero Config suits a server with no credentials.
type Config struct {
	// Options carry credentials and TLS, such as those of [EnvironmentOptions].
	Options []nats.Option
	// Await has Connect wait for a server that is not up yet, and accept one with no JetStream yet.
	// Refused credentials are an error all the same.
	Await bool
	// Replicas is how many servers keep each message. With 0, new streams get three, or as many as there are servers.
	Replicas int
	// Expiry replaces [DefaultExpiry], for all jobs on the queue. With 0, streams that exist keep theirs.
	Expiry time.Duration
	// Notify is told, one call at a time, what an operator should know, such as that no worker has a job's model.
	// If it is nil, the standard logger is told why the client waits, and the other notices are dropped.
	Notify func(message string)
}

// Client is a connection to a queue, which it restores for as long as it is open. It is safe for concurrent use.
type Client struct {
	conn   *nats.Conn
	js     jetstream.JetStream
	config Config

	streams sync.Map // name to jetstream.Stream

	mu           sync.Mutex
	lastNotified map[string]time.Time
	closed       bool
}

// Connect connects to one of the servers at some URLs, which commas separate. No error shows a URL's password or token.
func Connect(ctx context.Context, urls string, config Config) (*Client, error) {
	switch {
	case config.Replicas < 0 || config.Replicas > maxReplicas:
		return nil, fmt.Errorf("replicas must be from 1 to %d, or 0 to follow the cluster, not %d", maxReplicas, config.Replicas)
	case config.Expiry < 0 || config.Expiry > 0 && config.Expiry < time.Second:
		return nil, fmt.Errorf("the expiry must be at least 1s, not %v", config.Expiry)
	}
	hosts, err := hostsOf(urls)
	if err != nil {
		return nil, err
	}
	c := &Client{config: config, lastNotified: map[string]time.Time{}}
	for c.conn == nil {
		if c.conn, err = nats.Connect(urls, c.options()...); err == nil {
			break
		}
		err = fmt.Errorf("cannot connect to the queue at %s: %w", hosts, err)
		if _, down := errors.AsType[*net.OpError](err); !config.Await || !down && !errors.Is(err, nats.ErrNoServers) {
			return nil, err
		}
		if c.remindf("%v; trying on", err); !sleep(ctx, retryPause) {
			return nil, ctx.Err()
		}
	}
	if limit := c.conn.MaxPayload(); limit < minPayload {
		c.Close()
		return nil, fmt.Errorf("the server's max_payload is %d bytes, and the queue needs at least %d", limit, minPayload)
	}
	if c.js, err = jetstream.New(c.conn); err == nil && !config.Await && c.lacksJetStream(ctx) {
		err = fmt.Errorf("cannot use the queue at %s: %w", hosts, errNoJetStream)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

var errNoJetStream = errors.New("the server has no JetStream; start nats-server with --jetstream")

// lacksJetStream also asks, since a server that runs none itself may reach another's.
func (c *Client) lacksJetStream(ctx context.Context) bool {
	if enabled, _ := c.conn.ConnectedServerJetStream(); enabled {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	_, err := c.js.AccountInfo(ctx)
	return errors.Is(err, jetstream.ErrJetStreamNotEnabled)
}

func (c *Client) options() []nats.Option {
	return append([]nats.Option{
		nats.Name("laya"), nats.MaxReconnects(-1), nats.ReconnectWait(2 * retryPause), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5 * time.Second), nats.MaxPingsOutstanding(3),
		nats.ReconnectBufSize(-1), // what fails is sent again, and should not also wait in a buffer
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				c.remindf("lost the connection to the queue; reconnecting")
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) { c.remindf("reconnected to the queue at %s", conn.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.remindf("the queue reports: %v", err) }),
	}, c.config.Options...)
}

// hostsOf checks the URLs, since the parser's own errors quote them whole, and returns the part that is no secret.
func hostsOf(urls string) (string, error) {
	var hosts []string
	for text := range strings.SplitSeq(cmp.Or(urls, nats.DefaultURL), ",") {
		text = strings.TrimSpace(text)
		// A comma in a secret leaves the first part of it looking like a host, and the rest without a scheme.
		cut := len(hosts) > 0 && strings.Contains(text, "@") && !strings.Contains(text, "://")
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || cut || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("the queue's URL is not like nats://HOST:PORT; give a password with punctuation in NATS_PASSWORD")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ", "), nil
}

// Close ends the connection. End the client's workers and jobs first.
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.conn.Close()
}
