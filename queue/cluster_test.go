package queue

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func freeAddrs(n int) (addrs []string) {
	for range n {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close()
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs
}

// startCluster runs three servers, each a process, and returns their URLs and the processes by server name.
func startCluster(t testing.TB) (urls string, nodes map[string]*exec.Cmd) {
	addrs, nodes := freeAddrs(6), map[string]*exec.Cmd{}
	clients, routes := addrs[:3], addrs[3:]
	for i := range clients {
		name := fmt.Sprint("node", i)
		node := startChild(t, "server", "../deploy/nats.conf", "NATS_NAME="+name, `NATS_SERVER_TOKEN="0f3a"`, `NATS_ROUTE_PASSWORD="pw"`,
			fmt.Sprintf("NATS_LISTEN=%q", clients[i]), fmt.Sprintf("NATS_CLUSTER_LISTEN=%q", routes[i]), fmt.Sprintf("NATS_STORE=%q", t.TempDir()),
			`NATS_ROUTES=["nats://route:pw@`+strings.Join(routes, `", "nats://route:pw@`)+`"]`)
		t.Cleanup(func() { _ = node.Wait() }) // the test's context kills it
		nodes[name] = node
	}
	return "nats://0f3a@" + strings.Join(clients, ",nats://0f3a@"), nodes
}

func TestAJobOutlastsTheKillingOfItsClustersLeader(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for elections")
	}
	t.Parallel()
	urls, nodes := startCluster(t)
	p := connect(t, urls, Config{Await: true})
	// The workers are in the middle of rows when the leader dies, with their results not yet stored.
	killed, midway := make(chan struct{}), make(chan struct{})
	reached := sync.OnceFunc(func() { close(midway) })
	for range 2 {
		connect(t, urls, Config{Await: true}).work(altered{tiny(), func(ctx context.Context, text string) error {
			if len(text) > len("ticket 99") {
				reached()
				select {
				case <-killed:
				case <-ctx.Done():
				}
			}
			return nil
		}}, Worker{})
	}
	texts := append(numbered(200), strings.Repeat("a long text ", 100_000))
	wait := p.submit(tinyJob(), texts)
	job := p.awaitJob("the job to start", func(j JobInfo) bool { return j.Done > 0 })
	<-midway

	info := must(p.js.Stream(t.Context(), workStream)).CachedInfo()
	consumer := must(p.js.Consumer(t.Context(), workStream, job.ID)).CachedInfo()
	if len(info.Cluster.Replicas) != 2 || len(consumer.Cluster.Replicas) != 2 {
		t.Errorf("the stream is on %+v, and its consumer on %+v", info.Cluster, consumer.Cluster)
	}
	must(0, nodes[info.Cluster.Leader].Process.Kill())
	close(killed)

	expectLocal(t, must(wait()), texts, nil)
	p.expectNothingLeft()
}

func TestARowThatKillsEveryWorkerFailsAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for leases")
	}
	t.Parallel()
	url := startServer(t, "")
	p, deaths := connect(t, url, Config{}), 0
	var supervisor sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	supervisor.Go(func() {
		for ctx.Err() == nil {
			worker := startChild(t, "worker", url)
			release := context.AfterFunc(ctx, func() { _ = worker.Process.Kill() })
			if _ = worker.Wait(); release() {
				deaths++
			}
		}
	})
	texts := numbered(150)
	texts[120] = "poison"
	got, err := p.collect(tinyJob(), rowsOf(texts))
	stop()
	supervisor.Wait()
	expectLocal(t, must(got, err), texts, map[string]string{"poison": "its worker died"})
	if deaths < maxAttempts || deaths > maxAttempts+1 {
		t.Errorf("%d workers died", deaths)
	}
	p.expectNothingLeft()
}
