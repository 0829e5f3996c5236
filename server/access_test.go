package server

import (
	"strings"
	"testing"
)

func TestKeyGuardsEveryRouteButTheProbes(t *testing.T) {
	s := start(t, tiny(), Config{APIKey: "secret"})
	for _, bearer := range []string{"", "Bearer", "Bearer secre", "Bearer sécret", "Basic secret"} {
		for _, r := range routes {
			want := 401
			if r.path == "/health" || r.path == "/ready" || r.path == "/openapi.json" {
				want = 200
			}
			s.expect(s.call(t.Context(), r.method, r.path, nil, "Authorization", bearer), want)
		}
	}
	s.expect(s.post(systemOnePath, plainRequest, "Authorization", "bearer secret", "Host", "laya.example"), 200)
}

func TestHealthShowsOnlyTheStatusWithoutTheKey(t *testing.T) {
	s := start(t, tiny(), Config{APIKey: "secret"})
	s.expect(s.get("/health"), 200, `{"status": "ok"}`)
	s.expect(s.get("/health", "Authorization", "Bearer secret"), 200, `"loaded": ["english"]`)
}

func TestPageOnAnotherOriginIsRefused(t *testing.T) {
	s := start(t, tiny(), Config{})
	s.expect(s.post(systemOnePath, plainRequest, "Origin", "http://"+s.addr), 200)
	s.expect(s.post(systemOnePath, plainRequest, "Origin", "http://other.example"), 403)
	s.expect(s.post(systemOnePath, plainRequest, "Origin", "http://127.0.0.1:1"), 403)
	s.expect(s.post(systemOnePath, plainRequest, "Sec-Fetch-Site", "cross-site"), 403)
	s.expectHeader(s.call(t.Context(), "OPTIONS", systemOnePath, nil, "Origin", "http://other.example"), "Access-Control-Allow-Origin", "")
}

func TestNameReboundToLoopbackIsRefused(t *testing.T) {
	s := start(t, tiny(), Config{Hosts: []string{"Laya"}})
	for host, want := range map[string]int{"other.example:8000": 403, "localhost.example": 403, "LOCALHOST:1": 200, "[::1]:8000": 200, "laya:8000": 200} {
		s.expect(s.post(systemOnePath, plainRequest, "Host", host, "Origin", "http://"+host), want)
		s.expect(s.get("/v1/models", "Host", host), want)
	}
	s.expect(s.get("/health", "Host", "other.example"), 200, `{"status": "ok"}`)
}

func TestLogsAndMetricsHoldNoneOfTheCallersText(t *testing.T) {
	s := start(t, tiny(), Config{})
	s.post(systemOnePath, `{"state": "private", "model": "private", "questions": {"private": {"type": "noul"}}}`)
	s.post(systemOnePath, `{"state": "private", "questions": {"private": {"type": "private"}}}`, "X-Request-Id", "private words")
	s.post("/v1/private?private", "private")
	s.await("three lines", func() bool { return strings.Count(s.logged(), "\n") == 3 })
	metrics := s.expect(s.get("/metrics"), 200,
		`laya_requests_total{route="/v1/systemone",status="422"} 1`, `laya_answers_total{model="english",precision="exact"} 1`)
	if all := s.logged() + metrics.body; strings.Contains(all, "private") {
		t.Error(all)
	}
}

func TestRequestIDIsEchoedOrMadeAndLogged(t *testing.T) {
	s := start(t, tiny(), Config{})
	s.expectHeader(s.post(systemOnePath, "{", "X-Request-Id", "mine-1"), "X-Typesafe-Request-Id", "mine-1")
	s.awaitLog(`"id":"mine-1"`)
	id := s.post(systemOnePath, plainRequest).header.Get("X-Request-Id")
	s.awaitLog(`"id":"` + id + `"`)
}

func TestRoutesAreServedUnderTheRootPathToo(t *testing.T) {
	s := start(t, tiny(), Config{RootPath: "/laya/"})
	s.expect(s.post("/laya"+systemOnePath, plainRequest), 200)
	s.expect(s.post(systemOnePath, plainRequest), 200)
	s.expect(s.get("/laya"), 200, "<html")
}
