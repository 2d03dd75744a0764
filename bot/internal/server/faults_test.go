//go:build linux

package server_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

func about(repo *githubsim.Repo) func(githubsim.Request) bool {
	_, name, _ := strings.Cut(repo.FullName(), "/")
	return func(r githubsim.Request) bool {
		return strings.Contains(r.Path, "/"+name+"/") || bytes.Contains(r.Body, []byte(`"`+name+`"`))
	}
}

// play takes a pull request from green to escalated, and waits for the server at each verdict.
func (w *world) play(pr *githubsim.Pull) {
	pass(pr)
	w.deliver()
	w.awaitState(pr, pull.Success)
	for attempt := 1; attempt <= 3; attempt++ {
		if attempt > 1 {
			pr.Push("dev", githubsim.Commit{})
		}
		fail(pr)
		w.deliver()
		w.await("a label", func() bool { return labelled(pr, attempt) })
	}
}

func TestEachCallFailsInTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.serve()
	w.play(open(w.repo))
	w.settle()
	calls := len(slices.DeleteFunc(w.gh.Requests(), func(r githubsim.Request) bool { return !about(w.repo)(r) }))

	var playing sync.WaitGroup
	var prs []*githubsim.Pull
	var injections []*githubsim.Injection
	for name, fault := range map[string]githubsim.Fault{
		"before": {Status: http.StatusBadGateway},
		"after":  {Drop: true, After: true},
		// The client does not try again after this one, so the queue must.
		"refused": {Status: http.StatusConflict},
	} {
		for call := 1; call <= calls; call++ {
			repo := w.newRepo(fmt.Sprintf("acme/%s-%d", name, call))
			fault.Nth, fault.Match = call, about(repo)
			injections = append(injections, w.gh.Inject(fault))
			pr := open(repo)
			prs = append(prs, pr)
			playing.Go(func() { w.play(pr) })
		}
	}
	playing.Wait()
	w.settle()
	hits := 0
	for i, pr := range prs {
		w.want(pr, pull.Failure, 3)
		hits += injections[i].Hits()
	}
	// Events that arrive together share an evaluation, so some runs end before their turn to fail.
	if t.Logf("%d calls; %d of %d faults struck", calls, hits, len(prs)); hits < len(prs)*2/3 {
		t.Error("too few faults struck")
	}
}

func TestTheAppsOwnCallsFail(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	for _, path := range []string{"/access_tokens", "/app/installations", "/installation/repositories", "/hook/deliveries", "/attempts"} {
		tests[path[1:]] = func(t *testing.T) {
			w := newWorld(t)
			s := w.embed(w.options())
			pr := open(w.repo)
			fail(pr).Delete("reviewer")
			for _, event := range w.gh.TakeEvents() {
				w.app.Fail(event)
			}
			fault := w.gh.Inject(githubsim.Fault{Path: path, Status: http.StatusBadGateway, Times: 5})
			w.sweep(s)
			w.awaitState(pr, pull.Failure)
			w.settle()
			w.want(pr, pull.Failure, 1)
			if fault.Hits() != 5 {
				t.Errorf("the fault struck %d times", fault.Hits())
			}
		}
	}
	together(t, tests)
}

func duplicateAndReordered(t *testing.T) {
	w := newWorld(t)
	w.serve()
	var prs []*githubsim.Pull
	for range 2 {
		pr := open(w.repo)
		pass(pr)
		failThrice(pr)
		prs = append(prs, pr)
	}
	events := slices.Repeat(w.gh.TakeEvents(), 2)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for range 2 {
		for _, event := range events {
			w.app.Deliver(event)
		}
		w.settle()
		for _, pr := range prs {
			w.want(pr, pull.Failure, 3)
		}
	}
}

// A proxy answers 502 to a green status, and passes it on only after the red one that follows.
func TestASlowWriteDoesNotOvertakeUnnoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := open(w.repo)
	w.settle()
	slow := statusWrite
	slow.Status = http.StatusBadGateway
	w.gh.Inject(slow)
	pass(pr)
	w.settle()
	green := pr.Status(check)
	fail(pr)
	w.settle()
	w.want(pr, pull.Failure, 1)

	w.repo.PostStatus(w.app.Login(), pr.Head(), green)
	w.gh.TakeEvents()
	w.awaitState(pr, pull.Failure)
}

// The FAIL is recorded but its status is refused, and from then on the pull request cannot be read.
func TestARetryStillKnowsOfItsEvent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.embed(w.options())
	pr := w.green(w.repo)
	refused := statusWrite
	refused.Status = http.StatusConflict
	refused.Hook = func(githubsim.Request) {
		w.gh.Inject(githubsim.Fault{Path: "/graphql", Status: http.StatusConflict, Times: githubsim.Always})
	}
	w.gh.Inject(refused)
	fail(pr)
	w.deliver()
	w.await("a retry", func() bool { return w.rows("tasks WHERE failures > 1") == 1 })
	w.must(s.Quiet(t.Context()))
	w.want(pr, pull.Error, 1)
}
