package githubsim

import "cmp"

// Push adds commits, one by default, to a branch and returns its new tip. A new branch starts from the
// default branch, which "" names.
func (r *Repo) Push(by, branch string, commits ...Commit) string {
	defer r.g.act()()
	branch = cmp.Or(branch, r.options.DefaultBranch)
	pusher := r.g.user(by)
	return r.move(pusher, branch, r.chain(pusher, cmp.Or(r.branches[branch], r.tip()), commits))
}

// WriteFile commits one file to the default branch.
func (r *Repo) WriteFile(by, path, text string) {
	r.Push(by, "", Commit{Message: "Update " + path, Files: map[string]string{path: text}})
}

// Resolve returns the SHA that a branch or an abbreviation names, or "".
func (r *Repo) Resolve(ref string) string {
	defer r.g.lock()()
	if c := r.resolve(ref); c != nil {
		return c.SHA
	}
	return ""
}

// move points a branch at a commit, and the open pull requests from that branch with it.
func (r *Repo) move(by *user, branch string, to *commit) string {
	from := r.branches[branch]
	if from == to {
		return to.SHA
	}
	r.branches[branch] = to
	if !r.options.NoCheckSuites {
		r.newSuite(ActionsBot, to, branch)
	}
	start := cmp.Or(from, r.tip())
	mergeBase, pushed := diverge(start, to)
	forced := from != nil && mergeBase != from
	if r.parent == nil {
		r.emit(by, "push", "", 0, func() object { return r.pushJSON(by, branch, from, to, pushed, forced) })
	}
	for _, p := range r.following[branch] {
		if p.open() {
			p.follow(by, forced)
		}
	}
	r.regroup(by, branch)
	return to.SHA
}

func (r *Repo) pushJSON(by *user, branch string, from, to *commit, pushed []*commit, forced bool) object {
	before := noSHA
	if from != nil {
		before = from.SHA
	}
	return object{
		"ref": "refs/heads/" + branch, "before": before, "after": to.SHA, "base_ref": nil,
		"created": from == nil, "deleted": false, "forced": forced,
		"compare":     r.URL() + "/compare/" + before[:12] + "..." + to.SHA[:12],
		"commits":     mapped(pushed, (*commit).pushedJSON),
		"head_commit": to.pushedJSON(),
		"pusher":      object{"name": by.login, "email": by.email()},
		"repository":  r.json().with(object{"created_at": r.createdAt.Unix(), "pushed_at": r.g.now().Unix()}),
	}
}

func (c *commit) pushedJSON() object {
	paths := map[string][]string{added: {}, removed: {}, modified: {}}
	if len(c.parents) > 0 {
		for _, change := range changes(c.parents[0], c) {
			if change.status == renamed {
				paths[removed], change.status = append(paths[removed], change.oldPath), added
			}
			paths[change.status] = append(paths[change.status], change.path)
		}
	}
	return c.simpleJSON().with(object{
		"distinct": true, "url": c.url(), added: paths[added], removed: paths[removed], modified: paths[modified],
	})
}
