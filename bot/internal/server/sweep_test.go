//go:build linux

package server_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/config"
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

func TestFailingPullRequestsDoNotUseUpTheSweeps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.SweepBudget = 12
	s := w.embed(options)
	broken := w.newRepo("acme/broken")
	w.gh.Inject(githubsim.Fault{Path: "/acme/broken/statuses/", Status: http.StatusUnprocessableEntity, Times: githubsim.Always})
	const failing = 4 // more than a sweep can evaluate
	for range failing {
		open(broken)
	}
	w.deliver()
	w.must(s.Quiet(t.Context()))

	unheard := open(w.repo)
	w.gh.TakeEvents()
	w.must(s.Sweep(t.Context()))
	w.must(s.Quiet(t.Context()))
	if state, rows := unheard.Status(check).State, w.rows("inbox"); state != string(pull.Pending) || rows != failing {
		t.Errorf("the other pull request is %q, and %d events have %d entries", state, failing, rows)
	}
}

// GitHub refuses tokens for a while, and no event says that it gives them again.
func TestAPeriodicSweepTakesUpParkedWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.SweepInterval = time.Second
	w.embed(options)
	pr := w.green(w.repo)
	const sweeps = `qaloop_task_runs_total{kind="sweep",result="done"}`
	seen := w.metric(sweeps) + 2
	w.await("sweeps", func() bool { return w.metric(sweeps) >= seen })
	w.settle()

	refusal := w.gh.Inject(githubsim.Fault{Path: "/access_tokens", Status: http.StatusForbidden, Times: githubsim.Always})
	w.installation.ExpireTokens()
	w.repo.WriteFile("maintainer", config.Path, "reviewers: {writers: false, allow: [tester]}\n")
	w.deliver()
	w.await("the work to be parked", func() bool { return w.rows("tasks WHERE due_at IS NULL") == 1 })
	refusal.Remove()
	w.awaitState(pr, pull.Pending)
}

func TestAnInstallationThatSlipsBetweenTwoPagesIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const page = 100
	for i := range page - 1 {
		owner := fmt.Sprint("team-", i)
		w.newRepo(owner + "/site")
		w.app.Install("maintainer", owner).Suspend("maintainer")
	}
	last := w.newRepo("other/site")
	w.app.Install("maintainer", "other")
	w.gh.TakeEvents()
	s := w.embed(w.options())
	w.green(last)

	shift := w.gh.Inject(githubsim.Fault{Method: http.MethodGet, Path: "/app/installations", Nth: 2, Hook: func(githubsim.Request) {
		w.installation.Remove("maintainer")
	}})
	w.sweep(s)
	if rows := w.rows("pulls"); rows != 1 || shift.Hits() != 1 {
		t.Errorf("%d pull requests remain after %d shifts", rows, shift.Hits())
	}
}

func TestADeliveryThatGitHubCannotRepeatHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.GitHub.Sleep = func(context.Context, time.Duration) error { return nil }
	s := w.embed(options)
	stuck, later := w.green(w.repo), w.green(w.repo)
	lose := func(pr *githubsim.Pull) githubsim.Delivery {
		fail(pr).Delete("reviewer")
		return w.app.Fail(w.gh.TakeEvents()[0])
	}
	refusal := w.gh.Inject(githubsim.Fault{Path: fmt.Sprintf("/%d/attempts", lose(stuck).ID), Status: http.StatusBadGateway, Times: githubsim.Always})
	w.gh.Advance(time.Hour)
	lose(later)
	w.sweep(s)
	if asked := w.metric("qaloop_redeliveries_total"); asked == 0 {
		t.Fatal("the later delivery was not asked for")
	}
	w.awaitState(later, pull.Failure)

	refusal.Remove()
	w.sweep(s)
	w.awaitState(stuck, pull.Failure)
}
