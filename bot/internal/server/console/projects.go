package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/bot/internal/routing"
	"github.com/qaloop/qaloop/bot/internal/server/console/view"
	"github.com/qaloop/qaloop/bot/internal/server/fleet"
	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// knownProjects lists those that have a pull request or wiring, by name.
func (c *Console) knownProjects(ctx context.Context) ([]pull.Repo, error) {
	projects, err := c.db.ViewedRepos(ctx)
	if err != nil {
		return nil, err
	}
	wired, err := c.db.WiredProjects(ctx)
	for _, name := range wired {
		projects, _ = including(projects, parseRepo(name))
	}
	slices.SortFunc(projects, func(a, b pull.Repo) int {
		return strings.Compare(strings.ToLower(a.String()), strings.ToLower(b.String()))
	})
	return projects, err
}

// including adds a project unless it is there in any case, and returns it as the list spells it.
func including(projects []pull.Repo, project pull.Repo) ([]pull.Repo, pull.Repo) {
	for _, known := range projects {
		if strings.EqualFold(known.String(), project.String()) {
			return projects, known
		}
	}
	return append(projects, project), project
}

type projectsPage struct {
	frame
	Projects       []projectRow
	Typed, Problem string
}

type projectRow struct {
	Repo                     pull.Repo
	Open, Escalated, Failing int
}

func (c *Console) projects(w http.ResponseWriter, r *http.Request) error {
	status, page := http.StatusOK, projectsPage{frame: frame{"Projects", inProjects}, Typed: view.Line(r.URL.Query().Get("open"))}
	if r.URL.Query().Has("open") {
		if project, err := fleet.ParseProject(page.Typed); err == nil {
			http.Redirect(w, r, projectPath(project), http.StatusSeeOther)
			return nil
		}
		status, page.Problem = http.StatusBadRequest, "Write a repository as owner/name."
	}
	known, err := c.knownProjects(r.Context())
	if err != nil {
		return err
	}
	censuses, err := c.db.Censuses(r.Context())
	if err != nil {
		return err
	}
	for _, repo := range known {
		census := censuses[repo]
		page.Projects = append(page.Projects, projectRow{repo, census.Open(), census[store.Escalated], census[store.Failing]})
	}
	return c.show(w, status, "projects", page)
}

// A lock says why the console cannot change a project's wiring.
type lock struct {
	// Why is a sentence. URL is the file's, if a file is the cause.
	Why, URL string
	// agents are the file's.
	agents []routing.Agent
}

// webURL is where people reach the GitHub with this REST root, by the forms of github.com, ghe.com and Enterprise Server.
func webURL(apiURL string) string {
	api, err := url.Parse(apiURL)
	if err != nil || api.Host == "" {
		return "https://github.com"
	}
	if strings.Trim(api.Path, "/") == "" {
		api.Host = strings.TrimPrefix(api.Host, "api.")
	}
	return api.Scheme + "://" + api.Host
}

// rulingPatience keeps a page from hanging while GitHub is down.
const rulingPatience = 5 * time.Second

// lockOn returns nil where the server wires a project. It is the console's one question to GitHub: a stored
// answer would go stale in a repository with no open pull request.
func (c *Console) lockOn(ctx context.Context, project pull.Repo) *lock {
	ctx, cancel := context.WithTimeout(ctx, rulingPatience)
	defer cancel()
	file, err := c.fleet.Ruling(ctx, project)
	if _, absent := errors.AsType[*routing.Invalid](err); absent {
		return &lock{Why: "The App is not installed on this repository, so no agent starts here. Install it, or check the name."}
	} else if err != nil {
		c.log.WarnContext(ctx, "cannot read a project's file", "project", project.String(), "error", err)
		return &lock{Why: "GitHub did not say whether a file owns this project's wiring. Reload to try again."}
	} else if file == nil {
		return nil
	}
	l := &lock{
		Why: "`" + config.Path + "` in " + file.Repo.String() + " owns this project's wiring, so it is read-only here.",
		URL: c.webURL + "/" + repoPath(file.Repo) + "/blob/HEAD/" + config.Path, agents: file.Agents,
	}
	if file.Invalid {
		l.Why = "`" + config.Path + "` in " + file.Repo.String() + " is invalid, so no agent starts here. Correct it first."
	}
	return l
}

type projectPage struct {
	frame
	Repo    pull.Repo
	Lock    *lock
	Agents  []wiredAgent
	Diagram *diagram
	// Idle are the server's agents that have no part in the project.
	Idle []string

	Tabs []tab
	Runs []run
	// Older is the address of the next page of runs, if there is one.
	Older string
}

// A wiredAgent has its handoffs in both directions. In those that it gets, Agent is the sender.
type wiredAgent struct {
	routing.Agent
	Gets []routing.Handoff
}

type run struct {
	store.Run
	Ref pull.Ref
}

func (r run) Mark() view.Mark { return view.RunMark(r.State) }
func (r run) Because() string { return view.Because(r.Verdict, r.From) }
func (r run) Why() string     { return view.Line(r.Reason) }

func (c *Console) project(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	repo, err := fleet.ParseProject(pathRepo(r).String())
	if err != nil {
		return notFound("No repository can have this name.")
	}
	known, err := c.knownProjects(ctx)
	if err != nil {
		return err
	}
	_, repo = including(known, repo)
	page := projectPage{frame: frame{repo.String(), inProjects}, Repo: repo, Lock: c.lockOn(ctx, repo)}
	if err := errors.Join(c.addWiring(ctx, &page), c.addRuns(ctx, &page, r.URL.Query())); err != nil {
		return err
	}
	return c.show(w, http.StatusOK, "project", page)
}

func (c *Console) addWiring(ctx context.Context, page *projectPage) error {
	var agents []routing.Agent
	if page.Lock != nil {
		agents = page.Lock.agents
	} else {
		all, err := c.db.Agents(ctx, page.Repo)
		if err != nil {
			return err
		}
		if agents, err = c.db.ActiveAgents(ctx, page.Repo); err != nil {
			return err
		}
		for _, agent := range all {
			if routing.Find(agents, agent.Name) == nil {
				page.Idle = append(page.Idle, agent.Name)
			}
		}
	}
	page.Diagram = draw(agents)
	for _, agent := range agents {
		wired := wiredAgent{Agent: agent}
		for _, sender := range agents {
			for _, handoff := range sender.Handoffs {
				if handoff.Agent == agent.Name {
					handoff.Agent = sender.Name
					wired.Gets = append(wired.Gets, handoff)
				}
			}
		}
		page.Agents = append(page.Agents, wired)
	}
	return nil
}

const runsPerPage = 20

func (c *Console) addRuns(ctx context.Context, page *projectPage, asked url.Values) error {
	filter := store.RunFilter{Project: page.Repo}
	address := func(values url.Values) string { return projectPath(page.Repo) + "?" + values.Encode() + "#runs" }
	for _, state := range []record.RunState{"", record.Started, record.Skipped, record.Capped, record.Failed, record.Unconfirmed} {
		t := tab{Label: "All", Path: address(url.Values{"runs": {string(state)}}), Current: asked.Get("runs") == string(state)}
		if state != "" {
			t.Label = view.RunMark(state).Word
		}
		if t.Current {
			filter.State = state
		}
		page.Tabs = append(page.Tabs, t)
	}
	if before, err := strconv.ParseInt(asked.Get("before"), 10, 64); err == nil {
		number, _ := strconv.ParseUint(asked.Get("pr"), 10, 31) // any number is a place in the list
		filter.After = &store.Run{At: time.UnixMilli(before), Project: strings.ToLower(page.Repo.String()), PR: int(number), ID: view.Line(asked.Get("run"))}
	}
	runs, err := c.db.Runs(ctx, filter, runsPerPage+1)
	if len(runs) > runsPerPage {
		runs = runs[:runsPerPage]
		last := runs[runsPerPage-1]
		page.Older = address(url.Values{
			"runs": {string(filter.State)}, "before": {strconv.FormatInt(last.At.UnixMilli(), 10)}, "pr": {strconv.Itoa(last.PR)}, "run": {last.ID},
		})
	}
	for _, stored := range runs {
		page.Runs = append(page.Runs, run{stored, pull.Ref{Repo: page.Repo, Number: stored.PR}})
	}
	return err
}
