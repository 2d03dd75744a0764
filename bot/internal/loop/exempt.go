package loop

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// exemption says why `only` or `skip` puts the pull request out of scope, or nothing if neither does.
func (e *evaluation) exemption() string {
	only, skip := e.config.Only, e.config.Skip
	limited := len(only.Authors)+len(only.Labels)+len(only.Branches) > 0
	switch {
	case limited && !e.labelled(only.Labels) && !e.onBranch(only.Branches) && !e.mayBeBy(only.Authors):
		return "it matches nothing under `only`"
	case e.named(skip.Authors, e.pr.Author) && e.allByAuthor():
		return "its author is under `skip.authors`, and signed every commit"
	case len(skip.Paths) > 0 && e.touchesOnly(skip.Paths):
		return "every changed file is under `skip.paths`"
	}
	return ""
}

// mayBeBy reports whether the author is among names, or might be: an account that was deleted, or a team
// that the token cannot see, exempts nobody.
func (e *evaluation) mayBeBy(names []string) bool {
	return len(names) > 0 && (e.pr.Author == "" || e.named(names, e.pr.Author) || e.hiddenTeams(e.pr.Author) != "")
}

// allByAuthor goes by signatures, since a commit can claim any author.
func (e *evaluation) allByAuthor() bool {
	return !e.pr.CommitsCut && len(e.pr.Commits) > 0 && !slices.ContainsFunc(e.pr.Commits, func(commit pull.Commit) bool {
		return !commit.Author.Is(e.pr.Author) || !commit.Signer.Is(e.pr.Author)
	})
}

func (e *evaluation) labelled(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		return slices.ContainsFunc(e.pr.Labels, func(on string) bool { return strings.EqualFold(norm.NFC.String(on), norm.NFC.String(label)) })
	})
}

func (e *evaluation) onBranch(branches config.Patterns) bool {
	return branches.Match(e.pr.BaseBranch) || branches.Match(e.pr.HeadBranch)
}

// files returns the changed files, or asks for them.
func (e *evaluation) files() pull.Files {
	if e.pr.Facts.Files == nil {
		e.out.Needs.Files = true
		return pull.Files{Cut: true}
	}
	return *e.pr.Facts.Files
}

// mayTouch is true of a list that GitHub cut short: the files left out could be anything.
func (e *evaluation) mayTouch(paths config.Patterns) bool {
	files := e.files()
	return files.Cut || slices.ContainsFunc(files.Paths(), paths.Match)
}

func (e *evaluation) touchesOnly(paths config.Patterns) bool {
	files := e.files()
	return !files.Cut && len(files.Changed) > 0 && !slices.ContainsFunc(files.Paths(), func(path string) bool { return !paths.Match(path) })
}
