package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/layago/laya-go/laya"
)

// metrics have a registry of their own, so that a program may hold several handlers. No label comes from a request.
type metrics struct {
	http.Handler
	requests, tokens, truncated, answers *prometheus.CounterVec
	seconds                              *prometheus.HistogramVec
}

func newMetrics(a *admission) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, read func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("laya_requests_in_flight", "Requests admitted and not yet answered.", func() int64 { return a.current().requests })
	gauge("laya_queued_tokens", "Estimated tokens of those requests.", func() int64 { return a.current().tokens })
	gauge("laya_queued_tokens_limit", "Queued tokens at which requests are refused.", func() int64 { return a.bound.tokens })
	return &metrics{
		Handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests:  counter("laya_requests_total", "Requests by route and status.", "route", "status"),
		tokens:    counter("laya_input_tokens_total", "Tokens that the model read.", "model"),
		truncated: counter("laya_truncated_states_total", "States that were cut to fit.", "model"),
		answers:   counter("laya_answers_total", "Answers by the precision that computed them.", "model", "precision"),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "laya_request_duration_seconds", Help: "Time to a successful response.", Buckets: prometheus.ExponentialBuckets(0.002, 2, 16),
		}, []string{"route"}),
	}
}

func (m *metrics) observe(route string, status int, elapsed time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	if status == http.StatusOK {
		m.seconds.WithLabelValues(route).Observe(elapsed.Seconds())
	}
}

func (m *metrics) count(result laya.Result) {
	name := result.Routing.Model
	m.tokens.WithLabelValues(name).Add(float64(result.Tokens()))
	if result.Truncated() {
		m.truncated.WithLabelValues(name).Inc()
	}
	for _, a := range result.Answers {
		m.answers.WithLabelValues(name, a.Precision.String()).Inc()
	}
}

func exportMetrics(x *exchange) error {
	x.metrics.ServeHTTP(x.w, x.r)
	return nil
}
