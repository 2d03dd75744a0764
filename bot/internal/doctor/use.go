package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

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

func (u use) hasOwnToken() bool {
	token := strings.ToLower(u.step.With.Token)
	return token != "" && !strings.Contains(token, "github.token") && !strings.Contains(token, "secrets.github_token")
}
