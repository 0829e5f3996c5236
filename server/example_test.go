package server_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server"
)

func ExampleNew() {
	agent, err := laya.Load(context.Background(), "../testdata/english", laya.WithPrecision(laya.Exact), laya.WithCacheDir(""))
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()
	handler, err := server.New(agent, server.Config{})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/laya/", http.StripPrefix("/laya", handler))

	body := `{"state": "Refund me.", "schema": {"properties": {"team": {"enum": ["billing"]}}}}`
	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest("POST", "http://localhost/laya/v1/decide", strings.NewReader(body)))
	fmt.Print(response.Body)
	// Output: {"values": {"team": "billing"}, "truncated": false}
}
