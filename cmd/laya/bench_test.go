package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// generatedTable returns CSV of short and seeded texts, some of two lines.
func generatedTable(rows int) string {
	random := rand.New(rand.NewPCG(3, 4))
	words := strings.Fields("my card was charged twice and the app will not open so please send a refund, or call me about this order today")
	var table strings.Builder
	table.WriteString("id,text\n")
	for i := range rows {
		text := make([]string, 5+random.IntN(20))
		for j := range text {
			text[j] = words[random.IntN(len(words))]
		}
		if i%10 == 0 {
			text[0] += "\n"
		}
		fmt.Fprintf(&table, "%d,\"%s\"\n", i, strings.Join(text, " "))
	}
	return table.String()
}

// BenchmarkTableAgainstBatch compares the whole command, loading included, with one DecideBatch on a loaded model.
// LAYA_BENCH_MODEL is the model, and LAYA_BENCH_ROWS the number of rows.
func BenchmarkTableAgainstBatch(b *testing.B) {
	model, rows := cmp.Or(os.Getenv("LAYA_BENCH_MODEL"), tiny), must(strconv.Atoi(cmp.Or(os.Getenv("LAYA_BENCH_ROWS"), "10000")))
	dir := b.TempDir()
	if os.Getenv("LAYA_CACHE") == "" {
		b.Setenv("LAYA_CACHE", dir)
	}
	in := filepath.Join(dir, "in.csv")
	write(in, generatedTable(rows))
	s := must(schema.Parse([]byte(read(ticketSchema))))
	batch := func(rows int) time.Duration {
		agent := must(laya.Load(b.Context(), model))
		defer agent.Close()
		var texts []any
		for _, row := range must(csv.NewReader(strings.NewReader(read(in))).ReadAll())[1 : 1+rows] {
			texts = append(texts, row[1])
		}
		start := time.Now()
		must(agent.DecideBatch(b.Context(), texts, s))
		return time.Since(start)
	}
	batch(min(rows, 20)) // packs the weights, and brings them into memory

	var batchTime, commandTime time.Duration
	var peak uint64
	for b.Loop() {
		batchTime += batch(rows)
		root := newRoot()
		root.SetErr(io.Discard)
		root.SetArgs([]string{"decide", "-m", model, "-s", ticketSchema, "-i", in, "-c", "text", "-o", filepath.Join(dir, "out.csv"), "--overwrite"})
		peak = max(peak, peakHeap(func() {
			start := time.Now()
			if status := cli.Run(b.Context(), root); status != 0 {
				b.Fatal("exit status ", status)
			}
			commandTime += time.Since(start)
		}))
	}
	b.ReportMetric(float64(rows*b.N)/batchTime.Seconds(), "batch-rows/s")
	b.ReportMetric(float64(rows*b.N)/commandTime.Seconds(), "command-rows/s")
	b.ReportMetric(100*batchTime.Seconds()/commandTime.Seconds(), "%-of-batch")
	b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
}

// peakHeap samples the heap while f runs.
func peakHeap(f func()) uint64 {
	runtime.GC()
	done, result := make(chan struct{}), make(chan uint64, 1)
	go func() {
		var stats runtime.MemStats
		for peak := uint64(0); ; {
			select {
			case <-done:
				result <- peak
				return
			case <-time.After(100 * time.Millisecond):
				runtime.ReadMemStats(&stats)
				peak = max(peak, stats.HeapAlloc)
			}
		}
	}()
	f()
	close(done)
	return <-result
}
