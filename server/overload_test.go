package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	serviceTime     = 50 * time.Millisecond // so the capacity is 20 requests a second
	arrivalInterval = 4 * time.Millisecond  // of which four in five wait for an answer: 200 a second
	maxClients      = 512
	heapSamples     = 12
	heapSlack       = 2 << 20
)

// slowed returns the tiny checkpoint, sleeping through one call at a time.
func slowed() wrapped {
	turn := make(chan struct{}, 1)
	return wrapped{tiny(), func(ctx context.Context) error {
		select {
		case turn <- struct{}{}:
			time.Sleep(serviceTime)
			<-turn
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + stats.StackInuse
}

// A crowd is clients of every manner, and what became of them.
type crowd struct {
	*site
	bodies, answers []string

	mu       sync.Mutex
	outcomes map[string]int
}

func (c *crowd) visit(manner, i int) {
	body, outcome := c.bodies[i], "left"
	var r reply
	switch manner {
	case 0: // leaves during the upload
		c.begin(len(body), body[:20]).Close()
	case 1, 2: // leaves while it waits
		conn := c.begin(len(plainRequest), plainRequest)
		time.Sleep(2 * serviceTime)
		conn.Close()
	case 3:
		r, outcome = replyOn(c.begin(len(body), body[:20])), "stalled"
	default:
		r, outcome = c.post(systemOnePath, body), "waited"
	}
	switch {
	case outcome == "left":
	case r.status == http.StatusServiceUnavailable && r.header.Get("Retry-After") != "" && r.at("code").Text() == "unavailable",
		r.status == http.StatusRequestTimeout && r.at("code").Text() == "body_timeout",
		r.status == http.StatusOK && r.body == c.answers[i]:
		outcome = fmt.Sprint(outcome, " ", r.status)
	default:
		c.t.Errorf("a client that %s got neither its answer nor a clean refusal: %+v", outcome, r)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outcomes[outcome]++
}

// LAYA_TEST_OVERLOAD sets how long it lasts, such as 5m.
func TestTenfoldOverloadLeavesMemoryFlatAndEveryReplyClean(t *testing.T) {
	duration := must(time.ParseDuration(cmp.Or(os.Getenv("LAYA_TEST_OVERLOAD"), "1.5s")))
	quiet := slog.New(slog.DiscardHandler)
	c := &crowd{outcomes: map[string]int{}}
	c.site = start(t, slowed(), Config{MaxQueuedTokens: 600, BodyTimeout: 500 * time.Millisecond, Logger: quiet})
	idle := must(New(tiny(), Config{Logger: quiet}))
	for i := range 16 {
		body := plus(fmt.Sprintf(`"state": "I was charged %d times.", "padding": %q`, i, strings.Repeat("x", i/15<<16)))
		c.bodies, c.answers = append(c.bodies, body), append(c.answers, record(idle, systemOnePath, body).Body.String())
	}

	var clients sync.WaitGroup
	var heap []uint64
	places, random := make(chan struct{}, maxClients), rand.New(rand.NewPCG(1, 2))
	arrivals, started := int(duration/arrivalInterval), time.Now()
	for n := 0; n < arrivals && !t.Failed(); n++ {
		time.Sleep(time.Until(started.Add(time.Duration(n) * arrivalInterval)))
		manner, i := random.IntN(20), random.IntN(len(c.bodies))
		places <- struct{}{}
		clients.Go(func() { c.visit(manner, i); <-places })
		if (n+1)*heapSamples/arrivals > len(heap) {
			heap = append(heap, liveHeap())
		}
	}
	clients.Wait()
	t.Logf("%d clients in %v: %v\nlive heap and stacks: %v", arrivals, time.Since(started).Round(time.Millisecond), c.outcomes, heap)

	c.await("nothing to be held", func() bool { return c.admission.current() == load{} })
	c.expect(c.post(systemOnePath, c.bodies[0]), http.StatusOK, c.answers[0])
	if t.Failed() {
		return
	}
	if early, late := slices.Max(heap[:heapSamples/3]), slices.Min(heap[2*heapSamples/3:]); late > early+heapSlack {
		t.Errorf("memory grew from %d to %d bytes", early, late)
	}
	if c.outcomes["waited 200"] == 0 || c.outcomes["waited 503"] == 0 {
		t.Error("the server should have both answered and refused")
	}
}
