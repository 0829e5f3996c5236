package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestMCPWritesOnlyProtocolToStandardOutputWhileItPacks(t *testing.T) {
	s := newSession(t)
	in, send := io.Pipe()
	received, out := io.Pipe()
	var errOut strings.Builder
	status := make(chan int, 1)
	go func() {
		status <- s.pipe(in, out, &errOut, "mcp", "--model", tiny)
		out.Close()
	}()
	go fmt.Fprint(send, `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}
{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "laya_predict", "arguments": {"state": "x", `+question+`}}}
`)
	answered := false
	for lines := bufio.NewScanner(received); lines.Scan(); {
		var message struct{ ID int }
		if err := json.Unmarshal(lines.Bytes(), &message); err != nil {
			t.Errorf("standard output has %q", lines.Text())
		}
		if message.ID == 2 {
			answered = strings.Contains(lines.Text(), `"noul":0.`)
			send.Close()
		}
	}
	if got := <-status; got != 0 || !answered || !strings.Contains(errOut.String(), "packing") {
		t.Errorf("status %d, answered %v, and on standard error: %s", got, answered, errOut.String())
	}
}
