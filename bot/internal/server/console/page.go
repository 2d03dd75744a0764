package console

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/routing"
	"github.com/qaloop/qaloop/bot/internal/server/console/view"
	"github.com/qaloop/qaloop/internal/secret"
)

//go:embed templates static examples
var files embed.FS

// parsePages returns a template for each page, by its file's name.
func parsePages() (map[string]*template.Template, error) {
	shared, err := template.New("layout").Funcs(template.FuncMap{
		"spans": spans, "age": age, "plural": plural, "number": number,
		"short":       func(sha string) string { return pull.SHA(sha).Short() },
		"mark":        func(tone view.Tone, word string) view.Mark { return view.Mark{Tone: tone, Word: word} },
		"pullPath":    pullPath,
		"projectPath": projectPath,
		"agentPath":   agentPath,
		"options":     options,
		"ordinal":     func(index int) int { return index + 1 },
		"duration":    routing.FormatDuration,
		"redact":      secret.Redact,
	}).ParseFS(files, "templates/shared/*.html")
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	pages := map[string]*template.Template{}
	for _, name := range names {
		page, err := template.Must(shared.Clone()).ParseFS(files, name)
		if err != nil {
			return nil, err
		}
		pages[strings.TrimSuffix(path.Base(name), ".html")] = page
	}
	return pages, nil
}

// A section is an item of the navigation.
type section string

const (
	// outside is for pages that can be seen without signing in. They have no navigation.
	outside    section = ""
	inPulls    section = "pulls"
	inProjects section = "projects"
	inAgents   section = "agents"
	inTry      section = "try"
	elsewhere  section = "elsewhere"
)

// A frame is what the layout needs. Every page's data embeds one.
type frame struct {
	Title   string
	Section section
}

func (frame) framed() {}

// show renders a page whole before it sends any of it, so that a fault never leaves half a page.
func (c *Console) show(w http.ResponseWriter, status int, page string, data interface{ framed() }) error {
	var body bytes.Buffer
	if err := c.pages[page].Execute(&body, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the browser has gone
	return nil
}

// A refusal is an error that is shown as a page. Its Text is a sentence.
type refusal struct {
	frame
	status int
	Text   string
}

func (r *refusal) Error() string { return r.Title }

func notFound(text string) error {
	return &refusal{frame{"Not found", elsewhere}, http.StatusNotFound, text}
}

// A span is a piece of a sentence.
type span struct {
	Text string
	Code bool
}

// spans splits a sentence at its backticks. One without a partner stays as it is.
func spans(sentence string) []span {
	parts := strings.Split(sentence, "`")
	all := make([]span, len(parts))
	for i, part := range parts {
		if i%2 == 1 && i == len(parts)-1 {
			all[i] = span{Text: "`" + part}
		} else {
			all[i] = span{part, i%2 == 1}
		}
	}
	return all
}

const day = 24 * time.Hour

// age says how long ago a moment was, in its largest unit.
func age(since time.Time) string {
	switch d := time.Since(since); {
	case d < time.Minute:
		return "under 1 min"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func repoPath(repo pull.Repo) string {
	return url.PathEscape(repo.Owner) + "/" + url.PathEscape(repo.Name)
}
func pullPath(ref pull.Ref) string {
	return fmt.Sprintf("/pulls/%s/%d", repoPath(ref.Repo), ref.Number)
}
func projectPath(r pull.Repo) string { return "/projects/" + repoPath(r) }

func pathRepo(r *http.Request) pull.Repo {
	return pull.Repo{Owner: view.Line(r.PathValue("owner")), Name: view.Line(r.PathValue("repo"))}
}

// parseRepo reads "owner/name". Empty text is the zero value.
func parseRepo(text string) pull.Repo {
	owner, name, _ := strings.Cut(view.Line(text), "/")
	return pull.Repo{Owner: owner, Name: name}
}

// readForm reads a posted form of at most limit bytes.
func readForm(w http.ResponseWriter, r *http.Request, limit int64) (url.Values, error) {
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := r.ParseForm(); err != nil {
		return nil, &refusal{
			frame{Title: "The form could not be read"}, http.StatusBadRequest,
			"It is too large, or did not arrive whole. Go back, shorten it, and send it again.",
		}
	}
	return r.PostForm, nil
}
