package githubsim_test

import (
	"testing"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
)

// unchecked is a world whose traffic nobody validates, so that only the simulator is timed.
func unchecked(b *testing.B) world {
	gh := githubsim.New(githubsim.Options{NoRateLimits: true})
	repo := gh.NewRepo("acme/shop", githubsim.RepoOptions{})
	return world{b, gh, repo, repo.OpenPull("dev", githubsim.PullOptions{}), repo.ActionsToken(nil).Secret()}
}

func BenchmarkNewWorld(b *testing.B) {
	for b.Loop() {
		unchecked(b)
	}
}

func BenchmarkLargeWorld(b *testing.B) {
	w := unchecked(b)
	w.gh.Mute(true)
	for range 10_000 {
		w.repo.OpenPull("dev", githubsim.PullOptions{})
		w.pr.Comment("reviewer", "A comment.")
	}
	for name, fields := range map[string]string{
		"one pull request": `pullRequest(number: 5000) {headRefOid commits(last: 1) {nodes {commit {associatedPullRequests(first: 100) {nodes {number}}}}}}`,
		"100 comments":     `pullRequest(number: 1) {comments(last: 100) {nodes {body author {login} editor {login} createdAt}}}`,
		"100 latest pulls": `pullRequests(first: 100, states: OPEN, orderBy: {field: UPDATED_AT, direction: DESC}) {nodes {number}}`,
		"a missing commit": `object(oid: "0123456789012345678901234567890123456789") {oid}`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.query(`{repository(owner: "acme", name: "shop") {` + fields + `}}`)
			}
		})
	}
}
