//go:build linux

package server_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

func TestSweepsKeepToTheBudgetAndReachEverything(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.SweepBudget = 24
	s := w.embed(options)
	var prs []*githubsim.Pull
	for i := range 15 {
		prs = append(prs, open(w.newRepo(fmt.Sprint("acme/site-", i))))
	}
	unreached := func(pr *githubsim.Pull) bool { return pr.Status(check).State == "" }
	for sweeps := 0; slices.ContainsFunc(prs, unreached); sweeps++ {
		if sweeps == 20 {
			t.Fatal("the sweeps never reach some pull requests")
		}
		w.sweep(s)
		requests := slices.DeleteFunc(w.gh.TakeRequests(), func(r githubsim.Request) bool { return r.Login != w.app.Login() })
		if len(requests) == 0 || len(requests) > options.SweepBudget {
			t.Fatalf("a sweep made %d requests: %v", len(requests), requests)
		}
	}
}

func TestASweepFindsWhatNoWebhookTold(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.embed(w.options())
	edited, closed, forged := open(w.repo), w.green(w.repo), open(w.repo)
	verdict := pass(edited)
	fail(forged)
	w.settle()
	w.sweep(s)

	verdict.Edit("reviewer", failText(edited))
	closed.Close("dev")
	w.repo.PostStatus("dev", forged.Head(), githubsim.Status{Context: check, State: string(pull.Success)})
	w.gh.TakeEvents()
	w.sweep(s)
	w.want(edited, pull.Failure, 1)
	w.want(forged, pull.Failure, 1)
	if rows := w.rows("pulls WHERE open"); rows != 2 {
		t.Errorf("%d pull requests are stored as open, want 2", rows)
	}
}

func TestPeriodicSweepsLeaveUnchangedPullRequestsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.SweepInterval = time.Second
	w.embed(options)
	pr := w.green(w.repo)
	afterSweeps := func(count float64) (evaluations float64) {
		const sweeps = `qaloop_task_runs_total{kind="sweep",result="done"}`
		count += w.metric(sweeps)
		w.await("sweeps", func() bool { return w.metric(sweeps) >= count })
		w.settle()
		return w.metric(`qaloop_task_runs_total{kind="evaluate",result="done"}`)
	}
	if before, after := afterSweeps(2), afterSweeps(1); after != before {
		t.Errorf("%v evaluations with nothing changed", after-before)
	}
	fail(pr)
	w.gh.TakeEvents()
	w.awaitState(pr, pull.Failure)
}

func TestAFailedDeliveryIsAskedForOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.embed(w.options())
	pr := w.green(w.repo)
	fail(pr)
	w.app.Fail(w.gh.TakeEvents()[0])
	w.gh.HoldClock(true)
	for range 120 { // it is not on the first page
		pr.Comment("dev", "On it.")
	}
	w.deliver()
	w.sweep(s)
	w.await("the delivery", func() bool {
		return slices.ContainsFunc(w.app.Deliveries(), func(d githubsim.Delivery) bool { return d.Redelivery })
	})
	w.sweep(s)
	if got := w.metric("qaloop_redeliveries_total"); got != 1 {
		t.Errorf("asked for %v deliveries, want 1", got)
	}
}

func TestSweepsLeaveTheLastOfTheRateLimitToEvents(t *testing.T) {
	t.Parallel()
	w := newWorldWithoutApp(t, githubsim.Options{})
	w.install(w.gh.NewApp(githubsim.AppOptions{}))
	s := w.embed(w.options())
	unheard := open(w.repo)
	w.gh.TakeEvents()
	w.installation.Token().SetRemaining(100, time.Hour)
	w.must(s.Sweep(t.Context()))
	w.must(s.Quiet(t.Context()))

	heard := open(w.repo)
	w.deliver()
	w.awaitState(heard, pull.Pending)
	if state := unheard.Status(check).State; state != "" || w.metric("qaloop_tasks_failing") != 1 {
		t.Errorf("the sweep's evaluation did not wait: the state is %q", state)
	}
}
