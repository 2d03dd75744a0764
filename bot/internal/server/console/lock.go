package console

import (
	"context"
	"errors"
	"time"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/routing"
)

// A lock says why the console cannot change a project's wiring.
type lock struct {
	// Why is a sentence. URL is the file's, if a file is the cause.
	Why, URL string
	// agents are the file's.
	agents []routing.Agent
}

// rulingPatience keeps a page from hanging while GitHub is down.
const rulingPatience = 5 * time.Second

// lockOn returns nil where the server wires a project. It is the console's one question to GitHub: a stored
// answer would go stale in a repository with no open pull request.
func (c *console) lockOn(ctx context.Context, project pull.Repo) *lock {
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
