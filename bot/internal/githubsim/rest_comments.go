package githubsim

import (
	"net/http"
	"strings"
	"unicode/utf8"
)

func getComment(c *call) *reply { return ok(c.comment().json()) }

func listComments(c *call) *reply {
	since, refusal := c.since()
	if refusal != nil {
		return refusal
	}
	recent := filtered(c.thread.comments, func(comment *Comment) bool { return !comment.changedAt().Before(since) })
	return paged(c, recent, (*Comment).json)
}

func (c *call) readComment() (body string, refusal *reply) {
	var in struct {
		Body string `json:"body"`
	}
	switch refusal := c.decode(&in); {
	case refusal != nil:
		return "", refusal
	case strings.TrimSpace(in.Body) == "":
		return "", invalid("IssueComment", "body", "missing_field", "Body cannot be blank")
	case utf8.RuneCountInString(in.Body) > maxBody:
		return "", tooLong("IssueComment", "body", maxBody)
	}
	return in.Body, nil
}

func createComment(c *call) *reply {
	if c.token.lockedOut(c.thread) {
		return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	}
	body, refusal := c.readComment()
	if refusal != nil {
		return refusal
	}
	return created(c.thread.comment(c.token.user, body).json())
}

// mayChangeComment holds for the comment's author, and for every writer.
func (c *call) mayChangeComment() bool {
	return c.comment().author == c.token.user || c.token.ranks(c.repo, RoleWrite)
}

func editComment(c *call) *reply {
	if !c.mayChangeComment() {
		return needsRights()
	}
	body, refusal := c.readComment()
	if refusal != nil {
		return refusal
	}
	c.comment().edit(c.token.user, body)
	return getComment(c)
}

func deleteComment(c *call) *reply {
	if !c.mayChangeComment() {
		return needsRights()
	}
	c.comment().remove(c.token.user)
	return noContent()
}

const reactionLocked = "Unable to create reaction because issue is locked."

func listReactions(c *call) *reply {
	return paged(c, filtered(c.comment().reactions, func(r *reaction) bool { return c.allows("content", r.content) }), c.g.reactionJSON)
}

func createReaction(c *call) *reply {
	var in struct {
		Content string `json:"content"`
	}
	switch refusal := c.decode(&in); {
	case refusal != nil:
		return refusal
	case c.token.lockedOut(c.thread):
		return refuse(http.StatusForbidden, reactionLocked)
	case graphReaction(in.Content) == "":
		return invalid("Reaction", "content", "invalid", "content is not included in the list")
	}
	r, isNew := c.comment().react(c.token.user, in.Content)
	if isNew {
		return created(c.g.reactionJSON(r))
	}
	return ok(c.g.reactionJSON(r))
}

// graphReaction returns GraphQL's name for a reaction, or "" if there is no such reaction.
func graphReaction(content string) string {
	for _, name := range reactionNames {
		if name.rest == content {
			return name.graph
		}
	}
	return ""
}
