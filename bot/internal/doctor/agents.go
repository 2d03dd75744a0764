package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/routing"
)

// dispatched are the inputs that an agent's workflow is sent. GitHub refuses any that it does not declare.
var dispatched = []string{"pr", "head", "attempt", "depth", "run_id", "prompt"}

// agentWorkflows checks that the workflows which start agents can be dispatched.
func (e *exam) agentWorkflows() {
	for _, agent := range e.config.Agents {
		if agent.Start.Way != routing.ByWorkflow {
			continue
		}
		subject := fmt.Sprintf("The agent %s is started by %s, which ", agent.Name, agent.Start.Target)
		i := slices.IndexFunc(e.Workflows, func(f forge.WorkflowFile) bool { return path.Base(f.Path) == agent.Start.Target })
		if i < 0 {
			e.add(Configuration, Problem, subject+e.DefaultBranch+" lacks.", "Add that workflow, or correct its name.")
			continue
		}
		if e.Workflows[i].Text == nil {
			continue
		}
		f, _ := parseFile(*e.Workflows[i].Text) // a broken one declares nothing
		if missing := slices.DeleteFunc(slices.Clone(dispatched), f.On["workflow_dispatch"].takes); len(missing) > 0 {
			e.add(Configuration, Problem, subject+"cannot be dispatched.", "Give it on.workflow_dispatch with the inputs "+strings.Join(missing, ", ")+".")
		}
	}
}
