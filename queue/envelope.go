package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// formatVersion is that of every message and record. Raise it when an older program would misread one.
const formatVersion = 1

const (
	versionHeader = "Laya-Version"
	idHeader      = "Laya-Id"    // of a message that is stored in parts
	partsHeader   = "Laya-Parts" // how many it has

	headerRoom = 1024      // headers count towards a server's max_payload
	maxPart    = 256 << 10 // larger messages hold up a slow link and a cluster's replication
)

// errUnreadable marks a message that is damaged, or whose parts are gone. The submitter sends its rows again.
var errUnreadable = errors.New("a message cannot be read")

// VersionError refuses what a newer program stored.
type VersionError struct{ Version int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("it is in the queue's format %d, and this program reads only up to %d; use a newer laya", e.Version, formatVersion)
}

func isNewer(err error) bool {
	_, newer := errors.AsType[*VersionError](err)
	return newer
}

func versioned(subject string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{versionHeader: {strconv.Itoa(formatVersion)}}}
}

func checkVersion(header nats.Header) error {
	version, err := strconv.Atoi(header.Get(versionHeader))
	switch {
	case err != nil:
		return fmt.Errorf("%w: it has no version", errUnreadable)
	case version > formatVersion:
		return &VersionError{version}
	}
	return nil
}

// publish returns once the stream has the message. One with an id is stored once, however often it had to be sent.
func (c *Client) publish(ctx context.Context, m *nats.Msg) error {
	return c.retry(ctx, func(ctx context.Context) error {
		_, err := c.js.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
		return err
	})
}

// put stores a value of any size. If it is over the payload limit, its parts go first and the message only names them.
//
// Values are gobs, which keep every bit of a float and of a string, and every field of a [laya.Result].
func (c *Client) put(ctx context.Context, job, subject string, value any) error {
	body, err := marshalGob(value)
	if err != nil {
		return err
	}
	m, id := versioned(subject, body), newID()
	m.Header.Set(jetstream.MsgIDHeader, id)
	if room := c.partSize(); len(m.Data) > room {
		parts := 0
		for part := range slices.Chunk(m.Data, room) {
			if err := c.publish(ctx, versioned(stateSubject(job, "part", id, strconv.Itoa(parts)), part)); err != nil {
				return err
			}
			parts++
		}
		m.Data = nil
		m.Header.Set(idHeader, id)
		m.Header.Set(partsHeader, strconv.Itoa(parts))
	}
	return c.publish(ctx, m)
}

func (c *Client) partSize() int {
	return int(min(max(c.conn.MaxPayload(), minPayload), maxPart)) - headerRoom
}

// get reads what put stored.
func (c *Client) get(ctx context.Context, job string, header nats.Header, body []byte, value any) error {
	if err := checkVersion(header); err != nil {
		return err
	}
	parts, _ := strconv.Atoi(header.Get(partsHeader)) // none, if the message is whole
	for n := range parts {
		part, err := c.first(ctx, stateStream, stateSubject(job, "part", header.Get(idHeader), strconv.Itoa(n)), 0)
		if err != nil {
			return err
		} else if part == nil {
			return fmt.Errorf("%w: a part of it is gone", errUnreadable)
		}
		body = append(body, part.Data...)
	}
	if err := unmarshalGob(body, value); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return nil
}

// discard removes a message and its parts. If that fails it is delivered again, which does no harm.
func (c *Client) discard(ctx context.Context, job string, m jetstream.Msg) {
	if id := m.Headers().Get(idHeader); m.Ack() == nil && id != "" {
		ctx, cancel := cleanupContext(ctx, answerTimeout)
		defer cancel()
		_ = c.purge(ctx, stateStream, stateSubject(job, "part", id, "*")) // or else they go with the job
	}
}
