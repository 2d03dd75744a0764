// Package metrics counts what the server does, for Prometheus. No label names a repository or an account,
// since /metrics asks for no token.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics belong to one server.
type Metrics struct {
	registry       *prometheus.Registry
	webhooks       *prometheus.CounterVec
	webhookSeconds prometheus.Histogram
	runs           *prometheus.CounterVec
	runSeconds     *prometheus.HistogramVec
	requests       *prometheus.CounterVec
	redeliveries   prometheus.Counter
	owed, failing  prometheus.Gauge
}

// New returns metrics at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		webhooks: with.NewCounterVec(prometheus.CounterOpts{
			Name: "qaloop_webhooks_total", Help: "Webhooks, by the code that answered them.",
		}, []string{"code"}),
		webhookSeconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "qaloop_webhook_duration_seconds", Help: "Time to answer a webhook.",
		}),
		runs: with.NewCounterVec(prometheus.CounterOpts{
			Name: "qaloop_task_runs_total", Help: "Evaluations and sweeps, by kind and result.",
		}, []string{"kind", "result"}),
		runSeconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "qaloop_task_duration_seconds", Help: "Time that an evaluation or a sweep took.",
		}, []string{"kind"}),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "qaloop_github_requests_total", Help: "Requests to GitHub, by the code that answered them, or 0 for no answer.",
		}, []string{"code"}),
		redeliveries: with.NewCounter(prometheus.CounterOpts{
			Name: "qaloop_redeliveries_total", Help: "Failed deliveries that GitHub was asked to send again.",
		}),
		owed: with.NewGauge(prometheus.GaugeOpts{
			Name: "qaloop_tasks_owed", Help: "Tasks waiting or running, on all replicas.",
		}),
		failing: with.NewGauge(prometheus.GaugeOpts{
			Name: "qaloop_tasks_failing", Help: "Tasks that wait to be tried again, on all replicas.",
		}),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Webhook counts an answered webhook.
func (m *Metrics) Webhook(code int, took time.Duration) {
	m.webhooks.WithLabelValues(strconv.Itoa(code)).Inc()
	m.webhookSeconds.Observe(took.Seconds())
}

// Run counts a run of a task.
func (m *Metrics) Run(kind, result string, took time.Duration) {
	m.runs.WithLabelValues(kind, result).Inc()
	m.runSeconds.WithLabelValues(kind).Observe(took.Seconds())
}

// Request counts a request to GitHub.
func (m *Metrics) Request(code int) { m.requests.WithLabelValues(strconv.Itoa(code)).Inc() }

// Redelivery counts a delivery that was asked for again.
func (m *Metrics) Redelivery() { m.redeliveries.Inc() }

// Backlog sets the numbers of tasks.
func (m *Metrics) Backlog(owed, failing int) {
	m.owed.Set(float64(owed))
	m.failing.Set(float64(failing))
}
