//go:build linux

package server_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

func cite(pr *githubsim.Pull, evidence string) {
	pr.Comment("reviewer", strings.Replace(passText(pr), "login_test.go", evidence, 1))
}

func TestOnlyACitedCheckWakesAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr, other := open(w.repo), w.green(w.repo)
	old := pr.Head()
	pr.Push("dev")
	unit := w.repo.StartCheck("ci[bot]", pr.Head(), "Unit")
	cite(pr, "check:unit")
	w.settle()
	w.want(pr, pull.Pending, 0)

	w.gh.TakeRequests()
	w.repo.StartCheck("ci[bot]", pr.Head(), "lint").Complete(githubsim.Failure)
	w.repo.StartCheck("ci[bot]", old, "Unit").Complete(githubsim.Success)
	w.repo.StartCheck("ci[bot]", other.Head(), "Unit").Complete(githubsim.Success)
	w.repo.PostStatus("dev", pr.Head(), githubsim.Status{Context: "deploy", State: "success"})
	pr.StartRun("dev", githubsim.RunOptions{}).Complete(githubsim.Success)
	deliveries := w.app.DeliverAll()
	for _, d := range deliveries {
		if d.Status != http.StatusOK {
			t.Errorf("%s got %d, want it dropped", d.Event, d.Status)
		}
	}
	if requests := w.gh.TakeRequests(); len(requests) > 0 || len(deliveries) < 10 {
		t.Errorf("%d deliveries cost the requests %v", len(deliveries), requests)
	}

	unit.Complete(githubsim.Success)
	w.settle()
	w.want(pr, pull.Success, 0)
	w.repo.StartCheck("ci[bot]", pr.Head(), "Unit")
	w.settle()
	w.want(pr, pull.Pending, 0)

	pr.Close("dev")
	w.settle()
	if rows := w.rows("cited"); rows != 0 {
		t.Errorf("a closed pull request still cites %d checks", rows)
	}
}

func TestACitedStatusOrWorkflowRunWakesItToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	byStatus, byRun := open(w.repo), open(w.repo)
	w.repo.PostStatus("dev", byStatus.Head(), githubsim.Status{Context: "deploy", State: "pending"})
	cite(byStatus, "check:deploy")
	run := byRun.StartRun("dev", githubsim.RunOptions{})
	cite(byRun, run.URL())
	w.settle()
	w.want(byStatus, pull.Pending, 0)
	w.want(byRun, pull.Pending, 0)

	w.repo.PostStatus("dev", byStatus.Head(), githubsim.Status{Context: "deploy", State: "success"})
	run.Complete(githubsim.Success)
	w.settle()
	w.want(byStatus, pull.Success, 0)
	w.want(byRun, pull.Success, 0)
}

func TestACheckThatEndsBeforeItIsRemembered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := open(w.repo)
	unit := w.repo.StartCheck("ci[bot]", pr.Head(), "unit")
	w.settle()
	reached, release := w.hold(githubsim.Fault{After: true, Match: func(r githubsim.Request) bool {
		return bytes.Contains(r.Body, []byte("statusCheckRollup"))
	}})
	cite(pr, "check:unit")
	w.deliver()
	reached()
	unit.Complete(githubsim.Success)
	w.deliver()
	release()
	// No further event is delivered, so nothing else can be what wakes it.
	w.awaitState(pr, pull.Success)
}
