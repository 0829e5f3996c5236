package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/layago/laya-go/laya"
)

const (
	discoveryWait   = 500 * time.Millisecond
	maxModelsListed = 5
)

// workerStatus is a worker's reply to [Client.Workers]. Later formats must keep its fields.
type workerStatus struct {
	Version int      `json:"version"`
	Name    string   `json:"name"`
	Source  string   `json:"source"`
	Model   identity `json:"model"`
	Threads int      `json:"threads"`
	Kernels string   `json:"kernels"`
	Rows    int64    `json:"rows"`
}

// WorkerInfo describes a worker that is connected. Its texts are the worker's, and may hold anything.
type WorkerInfo struct {
	Name    string
	Source  string // the name that it loaded its model by
	Model   laya.Identity
	Threads int
	Kernels string
	Rows    int64 // answered since it started
}

// Workers lists the workers that reply within half a second, by name.
func (c *Client) Workers(ctx context.Context) (workers []WorkerInfo, _ error) {
	inbox, err := c.conn.SubscribeSync(c.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // it ends with the connection at the latest
	if err := c.conn.PublishRequest(discoverySubject, inbox.Subject, nil); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, discoveryWait)
	defer cancel()
	for {
		m, err := inbox.NextMsgWithContext(waiting)
		if waiting.Err() != nil && m == nil || errors.Is(err, nats.ErrNoResponders) {
			slices.SortFunc(workers, func(a, b WorkerInfo) int { return strings.Compare(a.Name, b.Name) })
			return workers, ctx.Err()
		} else if err != nil {
			return nil, err
		}
		if p := (workerStatus{}); json.Unmarshal(m.Data, &p) == nil && p.Version >= formatVersion {
			workers = append(workers, WorkerInfo{p.Name, p.Source, p.Model.public(), p.Threads, p.Kernels, p.Rows})
		}
	}
}

// describeMismatch says what a job needs, and what the workers have.
func describeMismatch(needed laya.Identity, workers []WorkerInfo) string {
	text := fmt.Sprintf("it needs %v", needed)
	if len(workers) == 0 {
		return text + ", and no worker is connected"
	}
	byModel := map[string][]WorkerInfo{}
	for _, w := range workers {
		byModel[w.Model.String()] = append(byModel[w.Model.String()], w)
	}
	for i, model := range slices.Sorted(maps.Keys(byModel)) {
		if i == maxModelsListed {
			return text + fmt.Sprintf("; and there are %d more models", len(byModel)-i)
		}
		same, verb := byModel[model], "has"
		if len(same) > 1 {
			verb = fmt.Sprintf("and %d more have", len(same)-1)
		}
		text += fmt.Sprintf("; the worker %.80q %s %s (%.80q)", same[0].Name, verb, model, same[0].Source)
	}
	return text
}
