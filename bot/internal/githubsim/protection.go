package githubsim

import (
	"net/http"
	"net/url"
)

// A RequiredCheck is a status or a check that a branch requires. With an AppID only that App can satisfy it.
type RequiredCheck struct {
	Context string
	AppID   int64
}

// A Ruleset is an active ruleset of one branch.
type Ruleset struct {
	Branch     string
	Checks     []RequiredCheck
	MergeQueue bool
}

// Protect gives a branch classic protection. It is only shown: no merge is held back.
func (r *Repo) Protect(branch string, checks ...RequiredCheck) {
	defer r.g.lock()()
	r.protections[r.ensureBranch(branch)] = checks
}

// AddRuleset adds a ruleset. It is only shown: no merge is held back.
func (r *Repo) AddRuleset(ruleset Ruleset) {
	defer r.g.lock()()
	r.rulesets = append(r.rulesets, ruleset)
}

// getBranch shows only classic protection under "protection", though a ruleset also makes a branch "protected".
func getBranch(c *call) *reply {
	name := c.params["branch"]
	tip := c.repo.branches[name]
	if tip == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	checks, classic := c.repo.protections[name]
	enforcement := "off"
	if len(checks) > 0 {
		enforcement = "non_admins"
	}
	api := c.repo.apiURL() + "/branches/" + url.PathEscape(name)
	return ok(object{
		"name": name, "commit": tip.json(), "protected": classic || len(c.repo.rulesJSON(name)) > 0, "protection_url": api + "/protection",
		"_links": object{"self": api, "html": c.repo.URL() + "/tree/" + escapePath(name)},
		"protection": object{"enabled": classic, "required_status_checks": object{
			"enforcement_level": enforcement,
			"contexts":          mapped(checks, func(check RequiredCheck) string { return check.Context }),
			"checks": mapped(checks, func(check RequiredCheck) object {
				return object{"app_id": nil}.with(check.json("app_id"))
			}),
		}},
	})
}

func (c RequiredCheck) json(appField string) object {
	if c.AppID == 0 {
		return object{"context": c.Context}
	}
	return object{"context": c.Context, appField: c.AppID}
}

func listRules(c *call) *reply {
	return paged(c, c.repo.rulesJSON(c.params["branch"]), func(rule object) object { return rule })
}

func (r *Repo) rulesJSON(branch string) []object {
	var rules []object
	for i, set := range r.rulesets {
		source := object{"ruleset_source_type": "Repository", "ruleset_source": r.FullName(), "ruleset_id": i + 1}
		if set.Branch == branch && len(set.Checks) > 0 {
			rules = append(rules, source.with(object{"type": "required_status_checks", "parameters": object{
				"strict_required_status_checks_policy": false,
				"required_status_checks":               mapped(set.Checks, func(c RequiredCheck) object { return c.json("integration_id") }),
			}}))
		}
		if set.Branch == branch && set.MergeQueue {
			rules = append(rules, source.with(object{"type": "merge_queue", "parameters": object{
				"merge_method": "MERGE", "grouping_strategy": "ALLGREEN", "check_response_timeout_minutes": 60,
				"max_entries_to_build": 5, "min_entries_to_merge": 1, "max_entries_to_merge": 5, "min_entries_to_merge_wait_minutes": 5,
			}}))
		}
	}
	return rules
}

// hasQueue reports whether a branch has a merge queue: by a ruleset, or because one has been used.
func (r *Repo) hasQueue(branch string) bool {
	_, used := r.queues[branch]
	return used || len(filtered(r.rulesets, func(set Ruleset) bool { return set.Branch == branch && set.MergeQueue })) > 0
}
