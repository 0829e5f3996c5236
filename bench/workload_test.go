package bench

import (
	"testing"
	"time"
)

func TestLineGivesTheMedianRound(t *testing.T) {
	const want = `{"peer": "laya-go-fast", "workload": "one", "threads": 2, "tokens": 1000, "ms_per_request": 666.7, "tokens_per_second": 500}`
	for _, rounds := range [][]time.Duration{{9e9, 1e9, 2e9}, {9e9, 1e9, 1e9, 3e9}} {
		timing := Timing{Peer: "laya-go-fast", Workload: "one", Threads: 2, Requests: 3, Tokens: 1000, Rounds: rounds}
		if got := timing.String(); got != want {
			t.Errorf("%v gave %s", rounds, got)
		}
	}
}
