package queue

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/layago/laya-go/laya"
)

var ticketQuestions = laya.Questions{
	laya.Choice("department", "Which team should handle this?", "billing", "support", "sales"),
	laya.Score("urgency", "How urgent is it?", "low", "normal", "high"),
	laya.Noul("needs_human", "Does this need a person?"),
}

func ticket(i int) string {
	return fmt.Sprintf("I was charged twice for order %d and nobody has answered my emails. Please refund me before Friday.", i)
}

// timeRows reports the rate of one job's rows, from after the first few, so that its setting up and ending are left out.
func timeRows(b *testing.B, p *peer, model Model, job Job, warmUp int) {
	endless := func(yield func(Row[int]) bool) {
		for i, more := 0, true; more; i++ {
			more = yield(Row[int]{Request: laya.NewRequest([]any{ticket(i)}, ticketQuestions)})
		}
	}
	job.Model = must(model.Identity())
	done := -warmUp
	for row, err := range Run(b.Context(), p.Client, job, endless) {
		if err != nil || row.Err != nil {
			b.Fatal(err, row.Err)
		}
		if done++; done >= 0 && !b.Loop() {
			break
		}
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

// BenchmarkWorkers has workers of one thread each, with their own agents and connections, answer three questions a row.
// Rows come back in bursts, so give it some hundreds of them: -benchtime 60s.
func BenchmarkWorkers(b *testing.B) {
	model := os.Getenv("LAYA_BENCH_MODEL")
	if model == "" {
		b.Skip("set LAYA_BENCH_MODEL to a model to run this benchmark")
	}
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			url := startServer(b, "")
			var agent *laya.Agent
			for range workers {
				agent = must(laya.Load(b.Context(), model, laya.WithThreads(1)))
				own := agent
				b.Cleanup(func() { must(0, own.Close()) })
				connect(b, url, Config{}).work(agent, Worker{Drain: -1})
			}
			timeRows(b, connect(b, url, Config{}), agent, Job{}, 8*workers)
		})
	}
}

// canned answers at once, with results of a real size.
type canned struct {
	*laya.Agent
	results []laya.Result
}

func (c canned) Do(context.Context, laya.Request) ([]laya.Result, error) { return c.results, nil }

// BenchmarkCeiling has two workers answer with the tiny model, and with no model, so that only the queue's own work is left.
// The submitter, the workers and the servers share this machine.
func BenchmarkCeiling(b *testing.B) {
	for _, name := range []string{"tiny", "none"} {
		for _, replicas := range []int{1, 3} {
			b.Run(fmt.Sprintf("model=%s/replicas=%d", name, replicas), func(b *testing.B) {
				url := startQueue(b, replicas)
				var model Model
				for range 2 {
					agent := must(laya.Load(b.Context(), tiny().Info().Model, laya.WithThreads(1), laya.WithCacheDir("")))
					b.Cleanup(func() { must(0, agent.Close()) })
					if model = agent; name == "none" {
						model = canned{agent, must(agent.PredictBatch(b.Context(), []any{ticket(0)}, ticketQuestions))}
					}
					connect(b, url, Config{Await: true}).work(model, Worker{Drain: -1})
				}
				timeRows(b, connect(b, url, Config{Await: true}), model, Job{}, map[string]int{"tiny": 200, "none": 20000}[name])
			})
		}
	}
}

// BenchmarkCeilingOfSingleRows is the queue's own ceiling at one row a message, which is what bounds a fleet of real workers.
func BenchmarkCeilingOfSingleRows(b *testing.B) {
	model := canned{tiny(), must(tiny().PredictBatch(b.Context(), []any{ticket(0)}, ticketQuestions))}
	for _, replicas := range []int{1, 3} {
		b.Run(fmt.Sprint("replicas=", replicas), func(b *testing.B) {
			url := startQueue(b, replicas)
			for range 8 {
				connect(b, url, Config{Await: true}).work(model, Worker{Drain: -1})
			}
			timeRows(b, connect(b, url, Config{Await: true}), model, Job{BatchRows: 1}, 2000)
		})
	}
}

func startQueue(b *testing.B, replicas int) (url string) {
	if replicas == 1 {
		return startServer(b, "")
	}
	url, _ = startCluster(b)
	return url
}
