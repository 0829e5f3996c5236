package outside

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/queue/embedded"
)

// BenchmarkInterfaces times the same inputs through each interface. Unless LAYA_BENCH_MODEL names a model, it uses
// one of next to no arithmetic, which leaves what the interfaces themselves cost.
func BenchmarkInterfaces(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("LAYA_CACHE", cmp.Or(os.Getenv("LAYA_CACHE"), dir))
	must(exec.CommandContext(b.Context(), "go", "build", "-o", dir, module+"/cmd/laya").Output())
	model := cmp.Or(os.Getenv("LAYA_BENCH_MODEL"), leastModel(filepath.Join(dir, "least")))
	agent := must(laya.Load(b.Context(), model))
	defer agent.Close()

	for _, in := range inputs {
		b.Run("input="+in.name, func(b *testing.B) {
			j := job{in, in.texts(), dir, model}
			must(0, os.WriteFile(filepath.Join(dir, "texts.txt"), []byte(strings.Join(j.states, "\n")), 0o600))
			must(0, os.WriteFile(filepath.Join(dir, "questions.json"), []byte(in.questions), 0o600))
			b.Run("via=go", func(b *testing.B) { j.inProcess(b, agent) })
			b.Run("via=cli", func(b *testing.B) { j.decide(b) })
			b.Run("via=http", j.post)
			b.Run("via=queue", j.submit)
		})
	}
}

// leastModel writes a model of one narrow layer.
func leastModel(dir string) string {
	shape := synthetic.Tiny()
	shape.Hidden, shape.Heads, shape.Intermediate, shape.Vocabulary = 64, 1, 64, 704
	shape.Layers, shape.Global, shape.HeadLayers = 1, []bool{true}, 0
	must(0, synthetic.Write(dir, shape, synthetic.Options{Tokenizer: []byte(read(testenv.Testdata("english", "tokenizer", "tokenizer.json")))}))
	return dir
}

type job struct {
	input
	states     []string
	dir, model string
}

// bodies are the job as requests of as many states as the server takes.
func (j job) bodies() (bodies [][]byte) {
	for states := range slices.Chunk(j.states, 1024) {
		request := map[string]any{"states": states, "questions": json.RawMessage(j.questions)}
		maps.Copy(request, j.controls)
		bodies = append(bodies, must(json.Marshal(request)))
	}
	return bodies
}

func (j job) inProcess(b *testing.B, agent *laya.Agent) {
	var requests []laya.Request
	for _, body := range j.bodies() {
		requests = append(requests, must(laya.ParseRequest(body)))
	}
	tokens, rechecked := 0, 0
	for b.Loop() {
		for _, request := range requests {
			for _, result := range must(agent.Do(b.Context(), request)) {
				tokens += result.Tokens()
				for _, answer := range result.Answers {
					if answer.Precision != laya.Fast {
						rechecked++
					}
				}
			}
		}
	}
	b.ReportMetric(float64(tokens)/float64(b.N), "tokens/op")
	b.ReportMetric(float64(rechecked)/float64(b.N), "rechecked/op")
}

func (j job) command(b *testing.B, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), filepath.Join(j.dir, "laya"), append(args, "--model", j.model)...)
	cmd.Dir = j.dir
	return cmd
}

// decide times a whole process, its start included.
func (j job) decide(b *testing.B, args ...string) {
	args = append([]string{"decide", "--questions", "questions.json", "--input", "texts.txt", "--output", "out.jsonl", "--overwrite"}, args...)
	for key, value := range j.controls {
		args = append(args, fmt.Sprintf("--%s=%v", strings.ReplaceAll(key, "_", "-"), value))
	}
	for b.Loop() {
		var errOut bytes.Buffer
		cmd := j.command(b, args...)
		cmd.Stderr = &errOut
		must(0, cmd.Start())
		report := watchMemory(b, cmd.Process)
		if err := cmd.Wait(); err != nil {
			b.Fatalf("%v: %s", err, &errOut)
		}
		report()
	}
	if rows := strings.Count(read(filepath.Join(j.dir, "out.jsonl")), "\n"); rows != len(j.states) {
		b.Fatalf("%d rows for %d states", rows, len(j.states))
	}
}

func (j job) post(b *testing.B) {
	server := j.command(b, "serve", "--addr", "127.0.0.1:0")
	url := startUntil(b, server, `http://127[\d.:]+`)
	defer watchMemory(b, server.Process)()
	send := func(body []byte) {
		request := must(http.NewRequestWithContext(b.Context(), http.MethodPost, url+"/v1/systemone/batch", bytes.NewReader(body)))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		if answer := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
			b.Fatalf("%s: %s", response.Status, answer)
		}
	}
	send([]byte(`{"states": ["a"], "questions": ` + oneQuestion + "}")) // which waits for the model
	bodies := j.bodies()
	for b.Loop() {
		for _, body := range bodies {
			send(body)
		}
	}
}

// submit times the submitting process, with the queue and one worker already up.
func (j job) submit(b *testing.B) {
	server := must(embedded.Start(b.Context(), embedded.Config{Addr: "127.0.0.1:0", Dir: b.TempDir()}))
	defer server.Close()
	startUntil(b, j.command(b, "worker", "--nats", server.Addr()), "ready")
	j.decide(b, "--nats", server.Addr())
}

var peakPattern = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// watchMemory follows a process's peak resident memory, on Linux. The figure that wait gives would include ours.
func watchMemory(b *testing.B, process *os.Process) (report func()) {
	stop, peak := make(chan struct{}), make(chan int)
	go func() {
		for kilobytes := 0; ; {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid)) // gone once the process is
			if found := peakPattern.FindSubmatch(status); found != nil {
				kilobytes = must(strconv.Atoi(string(found[1])))
			}
			select {
			case <-stop:
				peak <- kilobytes
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() {
		close(stop)
		if kilobytes := <-peak; kilobytes > 0 {
			b.ReportMetric(float64(kilobytes)*1024/1e6, "MB-peak")
		}
	}
}
