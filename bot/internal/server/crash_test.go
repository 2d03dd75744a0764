//go:build linux

package server_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/server/store/storetest"
)

var statusWrite = githubsim.Fault{Method: http.MethodPost, Path: "/statuses/"}

func TestProcess(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"killed at each step":            killedAtEachStep,
		"down while events come":         downWhileEventsCome,
		"database lost":                  databaseLost,
		"stopped gracefully":             stoppedGracefully,
		"disk full":                      diskFull,
		"postgres unreachable":           postgresUnreachable,
		"one of two replicas killed":     oneOfTwoReplicasKilled,
		"one of two replicas frozen":     oneOfTwoReplicasFrozen,
		"duplicate and reordered events": duplicateAndReordered,
	})
}

// holdEachStep brings a pull request to each call of an escalation, before it takes effect and after.
func holdEachStep(w *world) (prs []*githubsim.Pull, release func()) {
	type held struct{ reached, release func() }
	var all []held
	for _, step := range []struct{ name, path string }{
		{"read", "/permission"}, {"status", "/statuses/"}, {"summary", "/comments"}, {"label", "/labels"}, {"issue", "/issues"},
	} {
		for name, after := range map[string]bool{"before": false, "after": true} {
			repo := w.newRepo("acme/" + name + "-" + step.name)
			pr := open(repo)
			failThrice(pr)
			prs = append(prs, pr)
			fault := githubsim.Fault{Path: "/" + repo.FullName() + "/", After: after, Match: func(r githubsim.Request) bool {
				return strings.HasSuffix(r.Path, step.path) && (r.Write || step.name == "read") || step.name == "status" && strings.Contains(r.Path, step.path)
			}}
			if !after {
				fault.Drop = true // it dies with its sender
			}
			reached, release := w.hold(fault)
			all = append(all, held{reached, release})
		}
	}
	w.deliver()
	for _, h := range all {
		h.reached()
	}
	return prs, func() {
		for _, h := range all {
			h.release()
		}
	}
}

func killedAtEachStep(t *testing.T) {
	w := newWorld(t)
	first := w.serve()
	prs, release := holdEachStep(w)
	first.kill()
	release()
	w.serve()
	w.settle()
	for _, pr := range prs {
		w.want(pr, pull.Failure, 3)
	}
}

func oneOfTwoReplicasKilled(t *testing.T) {
	w := newWorld(t)
	w.database = storetest.StartPostgres(t).URL
	first := w.serve()
	prs, release := holdEachStep(w)

	// Both replicas get every event of one more pull request.
	second := w.serve()
	shared := open(w.repo)
	failThrice(shared)
	for _, event := range w.gh.TakeEvents() {
		for _, replica := range []*process{first, second} {
			w.sendTo(replica.url)
			if d := w.app.Deliver(event); !d.OK() {
				t.Fatalf("%s got %d, %v", event, d.Status, d.Err)
			}
		}
	}
	first.kill()
	release()
	w.settle()
	for _, pr := range append(prs, shared) {
		w.want(pr, pull.Failure, 3)
	}
}

// The frozen replica has read a PASS. When it thaws, the other has long since written a FAIL.
func oneOfTwoReplicasFrozen(t *testing.T) {
	w := newWorld(t)
	w.database = storetest.StartPostgres(t).URL
	frozen := w.serve()
	pr := w.green(w.repo)
	pr.Push("dev", githubsim.Commit{})
	w.settle()
	reached, release := w.hold(githubsim.Fault{Path: "/graphql", After: true})
	pass(pr)
	w.deliver()
	reached()
	w.must(frozen.Process.Signal(syscall.SIGSTOP))
	release()

	w.serve()
	fail(pr)
	w.settle()
	w.want(pr, pull.Failure, 1)

	w.must(frozen.Process.Signal(syscall.SIGCONT))
	w.await("the frozen replica to give up", func() bool { return strings.Contains(frozen.output.String(), `"msg":"failed"`) })
	w.settle()
	w.want(pr, pull.Failure, 1)
	for _, status := range w.repo.Statuses(pr.Head()) {
		if status.State == string(pull.Success) {
			t.Error("the replica wrote after it had lost its lease")
		}
	}
}

func downWhileEventsCome(t *testing.T) {
	w := newWorld(t)
	first := w.serve()
	deleted, unsent, withdrawn := w.green(w.repo), w.green(w.repo), open(w.repo)
	verdict := pass(withdrawn)
	w.settle()
	first.kill()

	fail(deleted).Delete("reviewer") // only the failed deliveries hold its text
	for _, event := range w.gh.TakeEvents() {
		w.app.Fail(event)
	}
	fail(unsent)
	verdict.Delete("reviewer")
	w.gh.TakeEvents()

	w.restart(first, "--sweep-interval=1h")
	w.awaitState(deleted, pull.Failure)
	w.settle()
	w.want(deleted, pull.Failure, 1)
	w.want(unsent, pull.Failure, 1)
	w.want(withdrawn, pull.Pending, 0)
}

func databaseLost(t *testing.T) {
	w := newWorld(t)
	first := w.serve()
	pr := open(w.repo)
	for range 2 {
		fail(pr).Delete("reviewer")
		pr.Push("dev", githubsim.Commit{})
	}
	w.settle()
	first.kill()

	w.database = t.TempDir() + "/new.db"
	w.serve()
	fail(pr)
	w.settle()
	w.want(pr, pull.Failure, 3)
}

func stoppedGracefully(t *testing.T) {
	w := newWorld(t)
	p := w.serve()
	pr := w.green(w.repo)
	reached, release := w.hold(statusWrite)
	fail(pr)
	w.deliver()
	reached()
	w.must(p.Process.Signal(syscall.SIGTERM))
	w.await("the stop to begin", func() bool { return strings.Contains(p.output.String(), `"stopping"`) })
	release()
	w.must(p.Wait())
	w.want(pr, pull.Failure, 1)
}

// outlastOutage checks that a server whose database is out says so, and that it catches up by itself.
func outlastOutage(w *world, begin, end func()) {
	pr := w.green(w.repo)
	health := func() int {
		cmd := w.command("serve", "health", "--listen", strings.TrimPrefix(w.url, "http://"))
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode()
	}
	begin()
	fail(pr).Delete("reviewer")
	for _, d := range w.app.DeliverAll() {
		if d.Status != http.StatusServiceUnavailable {
			w.Errorf("%s got %d, %v", d.Event, d.Status, d.Err)
		}
	}
	if alive, _ := w.get(w.url + "/healthz"); alive != http.StatusOK || health() != 1 {
		w.Errorf("/healthz answered %d and serve health exited %d", alive, health())
	}
	end()
	w.awaitState(pr, pull.Failure)
	w.await("the label", func() bool { return labelled(pr, 1) })
	w.want(pr, pull.Failure, 1)
	if code := health(); code != 0 {
		w.Errorf("serve health exited %d", code)
	}
}

func diskFull(t *testing.T) {
	w := newWorld(t)
	p := w.serve("--sweep-interval=2s")
	limitFiles := func(size uint64) {
		w.must(unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	outlastOutage(w, func() { limitFiles(0) }, func() { limitFiles(unix.RLIM_INFINITY) })
}

func postgresUnreachable(t *testing.T) {
	w := newWorld(t)
	postgres := storetest.StartPostgres(t)
	w.database = postgres.URL
	w.serve("--sweep-interval=2s")
	outlastOutage(w, postgres.Stop, postgres.Start)
}
