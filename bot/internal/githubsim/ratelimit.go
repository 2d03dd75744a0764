package githubsim

import (
	"net/http"
	"strconv"
	"time"
)

// REST and GraphQL have a budget each.
const (
	resourceCore    = "core"
	resourceGraphQL = "graphql"
)

// budgetKey says who shares a budget: a person's tokens, an installation's, or a repository's GITHUB_TOKENs.
type budgetKey struct {
	user         *user
	repo         *Repo
	installation *Installation
	resource     string
}

type budget struct {
	resource    string
	limit, used int
	resetAt     time.Time
}

func (t *Token) budget(resource string) *budget {
	key := budgetKey{t.user, t.repo, t.installation, resource}
	b := t.g.budgets[key]
	if now := t.g.now(); b == nil || !now.Before(b.resetAt) {
		b = &budget{resource: resource, limit: t.hourlyLimit(), resetAt: now.Add(time.Hour)}
		t.g.budgets[key] = b
	}
	return b
}

func (t *Token) hourlyLimit() int {
	switch {
	case t.user == nil:
		return 60
	case t.repo != nil:
		return 1000
	}
	return 5000
}

// SetRemaining leaves the token, and all that share its budgets, with n REST requests and n GraphQL points
// until the simulator's clock has moved on by resetIn.
func (t *Token) SetRemaining(n int, resetIn time.Duration) {
	defer t.g.lock()()
	for _, resource := range []string{resourceCore, resourceGraphQL} {
		b := t.budget(resource)
		b.limit = max(b.limit, n)
		b.used, b.resetAt = b.limit-n, t.g.now().Add(resetIn)
	}
}

func (b *budget) remaining() int { return max(0, b.limit-b.used) }

func (g *GitHub) exhausted(b *budget) bool { return !g.options.NoRateLimits && b.remaining() == 0 }

func (b *budget) describe(header http.Header) {
	header.Set("X-Ratelimit-Limit", strconv.Itoa(b.limit))
	header.Set("X-Ratelimit-Remaining", strconv.Itoa(b.remaining()))
	header.Set("X-Ratelimit-Used", strconv.Itoa(b.used))
	header.Set("X-Ratelimit-Reset", strconv.FormatInt(b.resetAt.Unix(), 10))
	header.Set("X-Ratelimit-Resource", b.resource)
}
