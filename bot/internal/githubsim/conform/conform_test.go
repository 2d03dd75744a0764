package conform_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/githubsim/conform"
)

// witness collects what a checker would fail a test with.
type witness struct {
	testing.TB
	failures string
	end      func()
}

func (w *witness) Errorf(format string, args ...any) { w.failures += fmt.Sprintf(format, args...) }
func (w *witness) Cleanup(f func())                  { w.end = f }

func TestInvalidRequestsFailTheTest(t *testing.T) {
	const byNumber = `"query": "query($n: Int!) {repository(owner: \"a\", name: \"b\") {issue(number: $n) {titleHTML}}}"`
	for _, c := range []struct{ request, body, want string }{
		{"POST /repos/a/b/statuses/abc", `{"state": "success"}`, ""},
		{"POST /repos/a/b/statuses/abc", `{"state": "green"}`, "allowed values"},
		{"POST /repos/a/b/statuses/abc", `{"context": "qa"}`, `"state" is missing`},
		{"POST /repos/a/b/statuses/abc", `{"state": "success", "url": "x"}`, `no field "url"`},
		{"POST /repos/a/b/issues/1/labels", `{"labels": ["bug"]}`, ""},
		{"POST /repos/a/b/issues/1/labels", `["bug"]`, "must be an object"},
		{"GET /api/v3/repos/a/b/issues?state=all&per_page=100", "", ""},
		{"GET /repos/a/b/issues?state=merged", "", "allowed values"},
		{"GET /repos/a/b/issues?author=dev", "", `no parameter "author"`},
		{"GET /repos/a/b/issues/comments/3000000001", "", ""},
		{"GET /repos/a/b/pulls/first", "", "pull_number"},
		{"GET /repos/a/b/contents/.github/workflows?ref=main", "", ""},
		{"PUT /repos/a/b/issues", "", "no such endpoint"},
		{"POST /graphql", `{` + byNumber + `, "variables": {"n": 1}}`, ""},
		{"POST /graphql", `{` + byNumber + `}`, "must be defined"},
		{"POST /api/graphql", `{"query": "{viewer {nickname}}"}`, "nickname"},
	} {
		w, gh := &witness{TB: t}, githubsim.New(githubsim.Options{})
		conform.Load(t).Attach(w, gh)
		method, path, _ := strings.Cut(c.request, " ")
		gh.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(c.body)))
		w.end()
		if !strings.Contains(w.failures, c.want) || c.want == "" && w.failures != "" {
			t.Errorf("%s %s: got %q, want %q", c.request, c.body, w.failures, c.want)
		}
	}
}

func TestInvalidResponsesAndPayloadsAreFound(t *testing.T) {
	checker := conform.Load(t)
	request := githubsim.Request{Method: http.MethodGet, Path: "/orgs/acme/teams/qa/memberships/dev", Status: http.StatusOK}
	response := githubsim.Response{Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(`{"url": "u", "role": "member"}`)}
	if err := checker.Response(request, response); err == nil || !strings.Contains(err.Error(), "state") {
		t.Errorf("a membership with no state: got %v", err)
	}

	gh := githubsim.New(githubsim.Options{})
	gh.NewRepo("acme/shop", githubsim.RepoOptions{}).OpenIssue("dev", "Title", "")
	var payload map[string]json.RawMessage
	if err := json.Unmarshal(gh.TakeEvents()[0].Payload(), &payload); err != nil {
		t.Fatal(err)
	}
	delete(payload, "sender")
	data, _ := json.Marshal(payload)
	if err := checker.Payload("issues", "opened", data); err == nil || !strings.Contains(err.Error(), "sender") {
		t.Errorf("an event with no sender: got %v", err)
	}
}

func TestTheSimulatedSchemaIsPartOfGitHubs(t *testing.T) {
	published, err := conform.Load(t).Schema()
	if err != nil {
		t.Fatal(err)
	}
	for name, ours := range gqlparser.MustLoadSchema(&ast.Source{Input: githubsim.GraphQLSchema()}).Types {
		if published.Types[name] == nil {
			t.Errorf("GitHub has no type %s", name)
			continue
		}
		theirs := claims(published.Types[name])
		for _, claim := range claims(ours) {
			if !slices.Contains(theirs, claim) {
				t.Errorf("GitHub's %s lacks %s", name, claim)
			}
		}
	}
}

// claims lists all that a type says about itself.
func claims(d *ast.Definition) []string {
	all := slices.Concat([]string{string(d.Kind)}, d.Interfaces, d.Types)
	for _, value := range d.EnumValues {
		all = append(all, value.Name)
	}
	for _, field := range d.Fields {
		all = append(all, field.Name+": "+field.Type.String())
		for _, argument := range field.Arguments {
			all = append(all, fmt.Sprintf("%s(%s: %s)", field.Name, argument.Name, argument.Type))
		}
	}
	return all
}
