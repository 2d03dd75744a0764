package githubsim

import (
	"cmp"
	"slices"
)

func getPull(c *call) *reply {
	p := c.repo.findPull(int(c.id("pull")))
	if p == nil {
		return notFound()
	}
	return ok(p.json())
}

func listPullFiles(c *call) *reply {
	p := c.repo.findPull(int(c.id("pull")))
	if p == nil {
		return notFound()
	}
	return paged(c, p.listedFiles(), func(file change) object { return file.diff().json(p.head) })
}

func listPulls(c *call) *reply {
	direction := "desc"
	if c.Query.Get("sort") == "updated" {
		direction = "asc" // unlike the list of issues
	}
	threads := c.listThreads(direction, func(t *thread) bool {
		p := t.pull
		return p != nil && c.allows("head", p.headRepo.owner.login+":"+p.branch) && c.allows("base", p.base)
	})
	return paged(c, threads, func(t *thread) object { return t.pull.simpleJSON() })
}

// listThreads applies the parameters that the lists of issues and of pull requests share.
func (c *call) listThreads(defaultDirection string, keep func(*thread) bool) []*thread {
	state := cmp.Or(c.Query.Get("state"), "open")
	threads := filtered(c.repo.threads, func(t *thread) bool {
		return !t.deleted && (state == "all" || state == t.state()) && keep(t)
	})
	if c.Query.Get("sort") == "updated" {
		slices.SortFunc(threads, func(a, b *thread) int { return cmp.Compare(a.updateOrder, b.updateOrder) })
	}
	if cmp.Or(c.Query.Get("direction"), defaultDirection) == "desc" {
		slices.Reverse(threads)
	}
	return threads
}
