package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
)

// A file is the part of a workflow that matters here.
type file struct {
	On          events         `yaml:"on"`
	Permissions *permissions   `yaml:"permissions"`
	Concurrency *concurrency   `yaml:"concurrency"`
	Jobs        map[string]job `yaml:"jobs"`
}

func parseFile(text string) (*file, error) {
	f := &file{}
	return f, yaml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), f)
}

type job struct {
	Name        string       `yaml:"name"`
	If          string       `yaml:"if"`
	Permissions *permissions `yaml:"permissions"`
	Concurrency *concurrency `yaml:"concurrency"`
	Steps       []step       `yaml:"steps"`
}

type step struct {
	Uses string `yaml:"uses"`
	With struct {
		Mode   string `yaml:"mode"`
		PR     string `yaml:"pr"`
		Status string `yaml:"status"`
		Token  string `yaml:"token"`
	} `yaml:"with"`
}

// names is a list, which may be written as its only item.
type names []string

func (n *names) UnmarshalYAML(decode func(any) error) error {
	if decode((*[]string)(n)) == nil {
		return nil
	}
	*n = names{""}
	return decode(&(*n)[0])
}

type filter struct {
	Types          names               `yaml:"types"`
	Paths          names               `yaml:"paths"`
	PathsIgnore    names               `yaml:"paths-ignore"`
	Branches       names               `yaml:"branches"`
	BranchesIgnore names               `yaml:"branches-ignore"`
	Inputs         map[string]struct{} `yaml:"inputs"`
}

func (f filter) takes(input string) bool {
	_, declared := f.Inputs[input]
	return declared
}

// admits reports whether the event runs for a branch.
func (f filter) admits(branch string) bool {
	return (len(f.Branches) == 0 || f.Branches.match(branch)) && !f.BranchesIgnore.match(branch)
}

// match takes the names for patterns, of which the last that matches decides.
func (n names) match(branch string) (matched bool) {
	for _, name := range n {
		if pattern, negated := strings.CutPrefix(name, "!"); doublestar.MatchUnvalidated(pattern, branch) {
			matched = !negated
		}
	}
	return matched
}

func (f *filter) UnmarshalYAML(decode func(any) error) error {
	type fields filter
	var schedules []struct{}
	if decode(&schedules) == nil {
		return nil
	}
	return decode((*fields)(f))
}

type events map[string]filter

func (e *events) UnmarshalYAML(decode func(any) error) error {
	var listed names
	if decode(&listed) != nil {
		return decode((*map[string]filter)(e))
	}
	*e = events{}
	for _, name := range listed {
		(*e)[name] = filter{}
	}
	return nil
}

type permissions struct {
	all    string
	scopes map[string]string
}

func (p *permissions) UnmarshalYAML(decode func(any) error) error {
	if decode(&p.scopes) == nil {
		return nil
	}
	return decode(&p.all)
}

func (p *permissions) grant(scope, level string) bool {
	held := cmp.Or(p.scopes[scope], strings.TrimSuffix(p.all, "-all"))
	return held == level || held == "write"
}

type concurrency struct {
	Group  string `yaml:"group"`
	Cancel string `yaml:"cancel-in-progress"`
}

func (c *concurrency) UnmarshalYAML(decode func(any) error) error {
	type fields concurrency
	if decode((*fields)(c)) == nil {
		return nil
	}
	return decode(&c.Group)
}

// A use is a step that runs the action.
type use struct {
	path, id string
	file     *file
	job      job
	step     step
}

func (u use) name() string   { return cmp.Or(u.job.Name, u.id) }
func (u use) String() string { return fmt.Sprintf("the job %q in %s", u.id, u.path) }

func (u use) permissions() *permissions { return cmp.Or(u.job.Permissions, u.file.Permissions) }

// A duty is what a job runs the action for.
type duty int

const (
	evaluates duty = iota
	finds
	servesQueue
)

func (u use) duty() duty {
	switch condition := strings.Trim(u.job.If, "${} \n"); {
	case u.step.With.Mode == "find":
		return finds
	case condition == "github.event.merge_group", condition == "github.event_name == 'merge_group'":
		return servesQueue
	}
	return evaluates
}

func (u use) canServeQueue() bool { return u.duty() != finds && u.step.With.PR == "" }

// usesIn lists the steps of a workflow that run the action: one from a repository called qaloop, or alias.
func usesIn(path, text, alias string) ([]use, error) {
	f, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	var uses []use
	for _, id := range slices.Sorted(maps.Keys(f.Jobs)) {
		for _, s := range f.Jobs[id].Steps {
			action, _, _ := strings.Cut(strings.ToLower(s.Uses), "@")
			if strings.HasSuffix(action, "/qaloop") || alias != "" && strings.EqualFold(action, alias) {
				uses = append(uses, use{path, id, f, f.Jobs[id], s})
			}
		}
	}
	return uses, nil
}
