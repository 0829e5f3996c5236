package peers

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/laya"
)

// With fakeLog set, the test program stands in for Python and its worker. It appends what it is asked to that file.
// fakeFaults lists peer=fault, with spaces between.
const fakeLog, fakeFaults = "PEERS_FAKE_LOG", "PEERS_FAKE_FAULTS"

// fakeSpeeds are the tokens a second that each fake claims.
var fakeSpeeds = map[string]float64{Reference: 100, "ort-fp32": 200, "ov-fp32": 300, "ov-int8": 400, "ort-int8": 800}

func TestMain(m *testing.M) {
	if os.Getenv(fakeLog) == "" {
		os.Exit(m.Run())
	}
	switch args := os.Args[2:]; args[0] {
	case "versions":
		fmt.Println(`{"python": "3.11.0", "laya": "0.4.15", "torch": "2"}`)
	case "convert":
		if hasFault(args[1], "convert") {
			die("ValueError: no such operator")
		}
	case "serve":
		serveFake(args[1], args[2])
	}
}

func hasFault(peer, fault string) bool {
	return slices.Contains(strings.Fields(os.Getenv(fakeFaults)), peer+"="+fault)
}

func die(cause any) {
	fmt.Fprintf(os.Stderr, "Traceback (most recent call last):\n  File \"worker.py\"\n%v\n", cause)
	os.Exit(1)
}

func orDie[T any](value T, err error) T {
	if err != nil {
		die(err)
	}
	return value
}

func serveFake(peer, checkpoint string) {
	agent := orDie(laya.Load(context.Background(), checkpoint, laya.WithPrecision(laya.Exact), laya.WithCacheDir(""), laya.WithThreads(1)))
	log := orDie(os.OpenFile(os.Getenv(fakeLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	fmt.Println("{}")
	answered := 0
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var order struct {
			Rehearse bool           `json:"rehearse"`
			Request  jsontext.Value `json:"request"`
		}
		orDie(0, json.Unmarshal(lines.Bytes(), &order))
		var r reply
		if !order.Rehearse {
			fmt.Fprintln(log, peer, os.Getpid())
			answered++
			r = fakeReply(peer, answered, orDie(agent.Do(context.Background(), orDie(laya.ParseRequest(order.Request)))))
		}
		fmt.Printf("%s\n", orDie(json.Marshal(r)))
	}
}

func fakeReply(peer string, answered int, results []laya.Result) (r reply) {
	for _, result := range results {
		r.Tokens += result.Usage.InputTokens
		for _, answer := range result.Answers {
			p := answer.Probabilities
			if hasFault(peer, "flip") {
				p[slices.Index(p, slices.Min(p))] = 1
			} else if hasFault(peer, "drift") {
				p[answer.Index] += 0.01
			}
			r.Probabilities = append(r.Probabilities, p)
		}
	}
	r.Seconds = float64(r.Tokens) / fakeSpeeds[peer]
	switch {
	case answered == 1:
		r.Seconds *= 50 // a cold start, which must not count
	case answered == 3 && hasFault(peer, "crash"):
		die("MemoryError")
	case hasFault(peer, "short"):
		r.Probabilities[0] = nil
	case hasFault(peer, "hang"):
		time.Sleep(time.Hour)
	}
	return r
}
