package forge_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// cost returns the facts and how many requests they took beyond the snapshot's.
func (w *world) cost(needs pull.Needs) (pull.Facts, int) {
	w.t.Helper()
	s := w.snapshot()
	before := w.Requests()
	check(w.t, w.Lookup(w.t.Context(), s, needs))
	return s.Facts, int(w.Requests() - before)
}

func (w *world) outcomes() (outcomes []string) {
	w.t.Helper()
	for _, c := range *w.lookup(pull.Needs{Checks: true}).Checks {
		equal(w.t, "commit", c.Commit, w.head())
		outcomes = append(outcomes, c.Name+" "+string(c.Outcome))
	}
	slices.Sort(outcomes)
	return outcomes
}

func TestTheSnapshotSizesTheChangeAndKnowsTheQueue(t *testing.T) {
	w := newWorld(t)
	w.repo.WriteFile("maintainer", "gone.txt", "1\n")
	w.pr.ForcePush("dev", githubsim.Commit{Files: map[string]string{"a.txt": "1\n2\n3\n"}, Remove: []string{"gone.txt"}})
	equal(t, "queued", w.snapshot().Queued, false)
	w.pr.Enqueue("maintainer")
	s := w.snapshot()
	equal(t, "size", s.Size, pull.Size{Files: 2, Additions: 3, Deletions: 1})
	equal(t, "paths", s.SomePaths, []string{"a.txt"})
	equal(t, "queued", s.Queued, true)
	equal(t, "requests", w.Requests(), 2)
}

func TestChecksAreTheLatestOfEach(t *testing.T) {
	w := newWorld(t)
	equal(t, "before any", w.outcomes(), nil)
	w.pr.StartRun("dev", githubsim.RunOptions{}).Complete(githubsim.Cancelled)
	w.pr.StartRun("dev", githubsim.RunOptions{}).Complete(githubsim.Success)
	w.pr.StartRun("dev", githubsim.RunOptions{Workflow: "Nightly"}).Complete(githubsim.Skipped)
	lint := w.pr.StartRun("dev", githubsim.RunOptions{Workflow: "Lint", Jobs: []string{"lint"}})
	lint.Complete(githubsim.Success)
	lint.Rerun()
	w.repo.StartCheck("scanner[bot]", "login", "scan").Complete(githubsim.Neutral)
	for name, state := range map[string]string{"deploy": "success", "docs": "pending", "size": "error", "QAloop": "success"} {
		w.repo.PostStatus("dev", w.pr.Head(), githubsim.Status{Context: name, State: state})
	}
	want := []string{"deploy succeeded", "docs running", "lint running", "scan unsuccessful", "size unsuccessful", "test succeeded", "test unsuccessful"}
	equal(t, "checks", w.outcomes(), want)

	w.without(githubsim.ScopeActions)
	equal(t, "where workflows cannot be told apart", w.outcomes(), append(want, "test unsuccessful"))
}

func TestChecksArePaged(t *testing.T) {
	w := newWorld(t)
	for i := range 150 {
		w.repo.StartCheck("ci[bot]", "login", fmt.Sprint("shard ", i))
	}
	facts, requests := w.cost(pull.Needs{Checks: true})
	equal(t, "checks and requests", []int{len(*facts.Checks), requests}, []int{150, 2})
}

func TestRunsAreFoundInThisRepositoryOnly(t *testing.T) {
	w := newWorld(t)
	old := w.head()
	run := w.pr.StartRun("dev", githubsim.RunOptions{Jobs: []string{"test", "lint"}})
	run.Job("test").Complete(githubsim.Success)
	w.pr.Push("dev")
	elsewhere := w.gh.NewRepo("acme/other", githubsim.RepoOptions{}).StartRun("dev", "main", githubsim.RunOptions{})
	want := map[pull.RunID]pull.Check{
		{Workflow: true, ID: run.ID()}:       {Name: "CI", Commit: old, Outcome: pull.Running},
		{ID: run.Job("test").ID()}:           {Name: "test", Commit: old, Outcome: pull.Succeeded},
		{Workflow: true, ID: elsewhere.ID()}: {Outcome: pull.Absent},
		{ID: elsewhere.Job("test").ID()}:     {Outcome: pull.Absent},
	}
	equal(t, "runs", w.lookup(pull.Needs{Runs: slices.Collect(maps.Keys(want))}).Runs, want)
}

func TestEvidenceNamesThePermissionItLacks(t *testing.T) {
	w := newWorld(t)
	run := w.pr.StartRun("dev", githubsim.RunOptions{})
	w.without(githubsim.ScopeChecks, githubsim.ScopeActions)
	for _, test := range []struct {
		needs pull.Needs
		want  string
	}{
		{pull.Needs{Checks: true}, "checks: read"},
		{pull.Needs{Runs: []pull.RunID{{ID: run.Job("test").ID()}}}, "checks: read"},
		{pull.Needs{Runs: []pull.RunID{{Workflow: true, ID: run.ID()}}}, "actions: read"},
	} {
		err := w.Lookup(t.Context(), w.snapshot(), test.needs)
		if denied, ok := errors.AsType[*forge.PermissionError](err); !ok || denied.Permission != test.want {
			t.Errorf("%+v gave %v, want it to ask for %s", test.needs, err, test.want)
		}
	}
}

func TestPathsOfAnySpelling(t *testing.T) {
	const odd = `docs/a "b" #1?{é}%2F$x.md`
	w := newWorld(t)
	w.pr.Push("dev", githubsim.Commit{Files: map[string]string{odd: "x", "src/app.go": "x"}})
	w.repo.WriteFile("maintainer", "later.txt", "x")
	want := map[string]bool{
		odd: true, "src/app.go": true, "src": true, "src/": true, "./src//app.go": true, "/src/app.go": true,
		"SRC/app.go": false, "later.txt": false, "../shop/src": false, "": false, ".": false, "/": false, "src/..": false,
		"src\x00": false, "\xff": false, `"){id} #`: false, strings.Repeat("a/", 5000): false,
	}
	for i := range 120 {
		want[fmt.Sprint("missing", i)] = false
	}
	facts, requests := w.cost(pull.Needs{Paths: slices.Collect(maps.Keys(want))})
	equal(t, "paths", facts.Paths, want)
	equal(t, "requests", requests, 2)
}

func (w *world) print(sha string) pull.Fingerprint {
	w.t.Helper()
	return w.lookup(pull.Needs{Fingerprints: []pull.SHA{pull.SHA(sha)}}).Fingerprints[pull.SHA(sha)]
}

func TestFingerprintsOutlastARebase(t *testing.T) {
	const base = "release/1.0+#é%"
	w := newWorld(t)
	w.pr.Retarget("dev", base)
	first := w.pr.Push("dev", githubsim.Commit{Files: map[string]string{"logo.png": "\x00a"}})
	want := w.print(first)
	equal(t, "printable", want != pull.Unprintable, true)
	w.repo.Push("maintainer", base, githubsim.Commit{Files: map[string]string{"other.txt": "x\n"}})
	equal(t, "rebased", w.print(w.pr.Rebase("dev")), want)
	equal(t, "the old head, later", w.print(first), want)
	if w.print(w.pr.Push("dev", githubsim.Commit{Files: map[string]string{"logo.png": "\x00b"}})) == want {
		t.Error("another picture has the same fingerprint")
	}
}

func TestWhatGitHubDoesNotShowIsUnprintable(t *testing.T) {
	w := newWorld(t)
	equal(t, "no change", w.print(w.repo.Resolve("main")), pull.Unprintable)
	equal(t, "unknown commit", w.print(strings.Repeat("a", 40)), pull.Unprintable)
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusNotAcceptable, http.StatusUnprocessableEntity} {
		for request := range 2 {
			s := w.snapshot()
			w.gh.Inject(githubsim.Fault{Nth: request + 1, Status: code})
			check(t, w.Lookup(t.Context(), s, pull.Needs{Fingerprints: []pull.SHA{s.Head}}))
			equal(t, fmt.Sprint(code, " to request ", request), s.Facts.Fingerprints[s.Head], pull.Unprintable)
		}
	}
	many := map[string]string{}
	for i := range 300 {
		many[fmt.Sprint("file", i)] = "x\n"
	}
	equal(t, "300 files", w.print(w.pr.ForcePush("dev", githubsim.Commit{Files: many})), pull.Unprintable)
}

// patchless answers as GitHub does for a file that is too large: with its counts, and without its patch.
type patchless struct{ *githubsim.GitHub }

func (p patchless) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := p.GitHub.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"patch":`), []byte(`"other":`))))
	return resp, err
}

func TestAnOmittedPatchIsUnprintable(t *testing.T) {
	w := newWorld(t)
	w.Client = must(forge.New(forge.Options{APIURL: w.gh.URL(), Token: w.repo.ActionsToken(nil).Secret(), Transport: patchless{w.gh}}))(t)
	equal(t, "fingerprint", w.print(w.pr.Head()), pull.Unprintable)
}
