package githubsim

import "strings"

// followRepo is findRepo for a request, which may use a name that a repository once had.
func (g *GitHub) followRepo(fullName string) *Repo {
	if r := g.findRepo(fullName); r != nil {
		return r
	}
	for _, r := range g.repos {
		if strings.EqualFold(r.owner.login+"/"+r.formerName, fullName) && r.formerName != "" {
			return r
		}
	}
	return nil
}

// Rename gives the repository another name under the same owner. Requests for the name before are answered
// as if their redirect had been followed, until another repository takes it.
func (r *Repo) Rename(by, name string) {
	defer r.g.act()()
	if r.g.findRepo(r.owner.login+"/"+name) != nil {
		impossible("%q is not a free name", name)
	}
	from, page := r.name, r.URL()
	delete(r.g.repos, strings.ToLower(r.FullName()))
	r.name, r.formerName, r.wire = name, from, nil
	r.g.repos[strings.ToLower(r.FullName())] = r
	move := func(t *text) { t.url = r.URL() + strings.TrimPrefix(t.url, page) }
	for _, t := range r.threads {
		move(t.text)
		for _, c := range t.comments {
			move(c.text)
		}
	}
	for _, p := range r.pulls {
		for _, review := range p.reviews {
			move(review.text)
		}
	}
	r.emit(r.g.user(by), "repository", "renamed", 0, func() object {
		return object{"changes": object{"repository": object{"name": object{"from": from}}}}
	})
}
