//go:build linux

package server_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/server"
	"github.com/qaloop/qaloop/bot/internal/server/store/storetest"
)

// The benchmarks measure a real qaloop process. The simulator shares the machine with it.
const latency = 50 * time.Millisecond

func quantile(times []time.Duration, q float64) (milliseconds float64) {
	slices.Sort(times)
	return times[int(q*float64(len(times)-1))].Seconds() * 1000
}

var sender = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}, Timeout: 10 * time.Second}

// prepare encodes and signs events beforehand, which is GitHub's work. Each function that it returns sends
// one, and reports whether it was stored.
func (w *world) prepare(events []githubsim.Event) (sends []func() bool) {
	for _, event := range events {
		signed, err := w.app.Request(w.Context(), w.url+"/webhook", event)
		w.must(err)
		sends = append(sends, func() bool {
			request := *signed
			request.Body, _ = signed.GetBody()
			response, err := sender.Do(&request)
			if err != nil {
				return false
			}
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, response.Body)
			return err == nil && response.StatusCode == http.StatusAccepted
		})
	}
	return sends
}

// timeVerdicts reports the time from sending a verdict's webhook until GitHub's answer to the status has
// arrived, and the most requests that a verdict and an ordinary comment took.
func timeVerdicts(b *testing.B, w *world) {
	written := make(chan time.Time, 1)
	w.gh.Watch(func(r githubsim.Request, _ githubsim.Response) {
		if r.Write && strings.Contains(r.Path, "/statuses/") {
			select {
			case written <- time.Now().Add(latency / 2):
			default:
			}
		}
	})
	w.gh.SetLatency(latency)
	var times []time.Duration
	var verdictCost, commentCost int
	for b.Loop() {
		pr := open(w.repo)
		w.settle()
		<-written
		w.gh.TakeRequests()
		pr.Comment("reviewer", "Thanks, I will look after lunch.")
		w.settle()
		commentCost = max(commentCost, len(w.gh.TakeRequests()))

		[]func(*githubsim.Pull) *githubsim.Comment{fail, pass}[len(times)%2](pr)
		send := w.prepare(w.gh.TakeEvents())[0]
		sent := time.Now()
		if !send() {
			b.Fatal("the verdict was refused")
		}
		times = append(times, (<-written).Sub(sent))
		w.settle()
		verdictCost = max(verdictCost, len(w.gh.TakeRequests()))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(times, 0.5), "median-ms")
	b.ReportMetric(quantile(times, 0.9), "p90-ms")
	b.ReportMetric(float64(verdictCost), "requests/verdict")
	b.ReportMetric(float64(commentCost), "requests/comment")
}

func BenchmarkVerdict(b *testing.B) {
	for _, database := range []string{"sqlite", "postgres"} {
		b.Run(database, func(b *testing.B) {
			w := newWorld(b)
			if database == "postgres" {
				w.database = storetest.StartPostgres(b).URL
			}
			w.serve()
			timeVerdicts(b, w)
		})
	}
}

func BenchmarkBurst(b *testing.B) {
	w := newWorld(b)
	w.serve()
	w.gh.SetLatency(latency)
	var refused atomic.Int64
	cost := 0
	for b.Loop() {
		pr := open(w.repo)
		w.settle()
		for range 299 {
			pass(pr)
		}
		fail(pr)
		sends := w.prepare(w.gh.TakeEvents())
		w.gh.TakeRequests()
		var sending sync.WaitGroup
		for _, send := range sends {
			sending.Go(func() {
				if !send() {
					refused.Add(1)
				}
			})
		}
		sending.Wait()
		w.settle()
		w.want(pr, pull.Failure, 1)
		cost = max(cost, len(w.gh.TakeRequests()))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(refused.Load()), "refused")
	b.ReportMetric(float64(cost), "requests/burst")
}

// BenchmarkIntake sends verdicts for 1,000 pull requests while the workers evaluate them. "paced" sends on a
// schedule, and counts each time from when the event was due. "flat-out" sends as fast as it is answered.
func BenchmarkIntake(b *testing.B) {
	const senders = 32
	for _, c := range []struct {
		name string
		gap  time.Duration
	}{{"paced", time.Second / 600}, {"flat-out", 0}} {
		b.Run(c.name, func(b *testing.B) {
			w := newWorld(b)
			for range 1000 {
				w.gh.Mute(true)
				pr := open(w.repo)
				w.gh.Mute(false)
				fail(pr)
			}
			w.gh.SetLatency(latency)
			w.serve()
			sends := w.prepare(w.gh.TakeEvents())

			var times []time.Duration
			var mu sync.Mutex
			var sending sync.WaitGroup
			slots := make(chan struct{}, senders)
			begun := time.Now()
			for i := 0; b.Loop(); i++ {
				due := begun.Add(time.Duration(i) * c.gap)
				time.Sleep(time.Until(due))
				if c.gap == 0 {
					slots <- struct{}{}
					due = time.Now()
				}
				sending.Go(func() {
					if !sends[i%len(sends)]() {
						b.Error("an event was refused")
					}
					mu.Lock()
					defer mu.Unlock()
					if times = append(times, time.Since(due)); c.gap == 0 {
						<-slots
					}
				})
			}
			sending.Wait()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(times))/time.Since(begun).Seconds(), "events/s")
			b.ReportMetric(quantile(times, 0.5), "median-ms")
			b.ReportMetric(quantile(times, 0.99), "p99-ms")
			b.ReportMetric(w.metric(`qaloop_task_runs_total{kind="evaluate",result="done"}`)/time.Since(begun).Seconds(), "evaluations/s")
		})
	}
}

// BenchmarkManyOpen has one sweep evaluate 10,000 open pull requests, and then times verdicts among them.
func BenchmarkManyOpen(b *testing.B) {
	const repos, each = 10, 1000
	w := newWorld(b)
	w.gh.Mute(true)
	for i := range repos {
		if i > 0 {
			w.repo = w.newRepo(fmt.Sprint("acme/shop-", i))
		}
		for range each {
			open(w.repo)
		}
	}
	p := w.serve("--sweep-interval=24h", "--sweep-budget=100000")
	for w.metric("qaloop_tasks_owed") > 0 {
		time.Sleep(time.Second)
	}
	w.gh.Mute(false)
	if stored := w.rows("pulls WHERE open"); stored != repos*each {
		b.Fatalf("%d pull requests were evaluated", stored)
	}
	timeVerdicts(b, w)

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	w.must(err)
	kibibytes, err := strconv.ParseFloat(w.match(`VmHWM:\s+(\d+)`, string(status)), 64)
	w.must(err)
	b.ReportMetric(kibibytes*1024/1e6, "peak-MB")
}

// BenchmarkResume times work that a killed process held, from the restart to the status.
func BenchmarkResume(b *testing.B) {
	w := newWorld(b)
	w.gh.SetLatency(latency)
	p := w.serve()
	var times []time.Duration
	for b.Loop() {
		pr := w.green(w.repo)
		reached, release := w.hold(githubsim.Fault{Path: "/permission"})
		fail(pr)
		w.deliver()
		reached()
		p.kill()
		release()
		begun := time.Now()
		p = w.serve()
		w.awaitState(pr, pull.Failure)
		times = append(times, time.Since(begun))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(times, 1), "worst-ms")
}

// BenchmarkStart starts and stops a server in this process, on a new database.
func BenchmarkStart(b *testing.B) {
	options := newWorld(b).options()
	for b.Loop() {
		options.Database = b.TempDir() + "/qaloop.db"
		s, err := server.New(b.Context(), options)
		if err == nil {
			err = errors.Join(s.Start(b.Context()), s.Stop(b.Context()))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
