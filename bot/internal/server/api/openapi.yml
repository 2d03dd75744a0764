openapi: 3.0.3
info:
  title: qaloop
  version: "1"
  description: The server's agents, each project's wiring of them, and their runs. Without an admin token every route answers 404.
security: [{adminToken: []}]
paths:
  /api/agents/builtin:
    parameters: [{$ref: "#/components/parameters/project"}]
    get:
      operationId: listAgents
      summary: List the server's agents by name
      responses:
        "200":
          description: Every agent, wired in the project or not.
          content:
            application/json:
              schema:
                type: object
                required: [agents]
                additionalProperties: false
                properties:
                  agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
        "400": &invalid {$ref: "#/components/responses/Invalid"}
        "401": &unauthorized {$ref: "#/components/responses/Unauthorized"}
        "429": &limited {$ref: "#/components/responses/Limited"}
        "500": &down {$ref: "#/components/responses/Down"}
    post:
      operationId: createAgent
      summary: Create an agent, and wire it in the project if one is named
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/AgentFields"}, {type: object, required: [name]}]
      responses:
        "201": {$ref: "#/components/responses/Agent"}
        "400": *invalid
        "401": *unauthorized
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": *limited
        "500": *down
        "502": {$ref: "#/components/responses/NoGitHub"}
  /api/agents/builtin/{name}:
    parameters:
      - {name: name, in: path, required: true, description: In any letter case., schema: {type: string}}
      - {$ref: "#/components/parameters/project"}
    get:
      operationId: getAgent
      summary: Get an agent
      responses:
        "200": {$ref: "#/components/responses/Agent"}
        "400": *invalid
        "401": *unauthorized
        "404": {$ref: "#/components/responses/NoAgent"}
        "429": *limited
        "500": *down
    put:
      operationId: updateAgent
      summary: Change the fields that are sent. Sending handoffs wires the agent in the project
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AgentFields"}
      responses:
        "200": {$ref: "#/components/responses/Agent"}
        "400": *invalid
        "401": *unauthorized
        "404": {$ref: "#/components/responses/NoAgent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": *limited
        "500": *down
        "502": {$ref: "#/components/responses/NoGitHub"}
    delete:
      operationId: deleteAgent
      summary: Delete an agent and the handoffs to it, in every project, whichever is named
      responses:
        "200":
          description: It is deleted.
          content:
            application/json:
              schema:
                type: object
                required: [handoffs_removed_from]
                additionalProperties: false
                properties:
                  handoffs_removed_from: {type: array, description: The agents that lost a handoff., items: {type: string}}
        "400": *invalid
        "401": *unauthorized
        "404": {$ref: "#/components/responses/NoAgent"}
        "429": *limited
        "500": *down
  /api/runs:
    get:
      operationId: listRuns
      summary: List runs, made or withheld, the newest first
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {name: pr, in: query, schema: {type: integer, minimum: 1}}
        - {name: agent, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/RunState"}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
        - {name: cursor, in: query, description: The next_cursor of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                additionalProperties: false
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next_cursor: {type: string, description: Left out on the last page.}
        "400": *invalid
        "401": *unauthorized
        "429": *limited
        "500": *down
  /api/openapi.yml:
    get:
      operationId: describe
      summary: Get this description
      responses:
        "200":
          description: This file.
          content: {application/yaml: {}}
        "401": *unauthorized
        "429": *limited
components:
  securitySchemes:
    adminToken: {type: http, scheme: bearer, description: The server's QALOOP_ADMIN_TOKEN.}
  parameters:
    project: {name: project, in: query, description: "A repository, as owner/repo.", schema: {type: string}}
  responses:
    Agent:
      description: The agent as it now is.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Agent"}
    Invalid:
      description: A field or parameter is invalid. Nothing has changed.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Failure"}, {type: object, required: [field, problems]}]
    Unauthorized:
      description: The admin token is missing or wrong.
      content: &failure
        application/json:
          schema: {$ref: "#/components/schemas/Failure"}
    NoAgent: {description: No agent has that name., content: *failure}
    Conflict: {description: "The name is taken, or the file that the error names rules the project's agents.", content: *failure}
    TooLarge: {description: The body is over 128 KiB., content: *failure}
    Limited: {description: Too many wrong tokens came from this address. See Retry-After., content: *failure}
    Down: {description: The database is not answering., content: *failure}
    NoGitHub: {description: GitHub did not say whether the project's file declares agents. Nothing has changed., content: *failure}
  schemas:
    Agent:
      allOf:
        - {$ref: "#/components/schemas/AgentFields"}
        - {type: object, required: [name, logins, trigger, forks, start, prompt, daily_cap, budget_usd, timeout, verdicts]}
    AgentFields:
      type: object
      description: The keys of an agent in .github/qaloop.yml. Only handoffs and wired belong to the project; the rest is shared by all.
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 64}
        logins: {type: array, maxItems: 10, items: {type: string}}
        trigger: {type: string, enum: [push, none]}
        forks: {type: boolean}
        start:
          type: object
          description: One way to start it, or none.
          maxProperties: 1
          additionalProperties: false
          properties:
            event: {type: string}
            workflow: {type: string}
            mention: {type: string}
            label: {type: string}
        prompt: {type: string, description: "At most 8,000 bytes."}
        daily_cap: {type: integer, minimum: 1, maximum: 10000}
        budget_usd: {type: number, minimum: 0, maximum: 1000000, description: 0 is no bound.}
        timeout: {type: string, example: 30m}
        verdicts:
          type: array
          maxItems: 20
          items:
            type: object
            required: [verdict]
            additionalProperties: false
            properties:
              verdict: {type: string}
              when: {type: string}
        handoffs:
          type: array
          description: Needs a project. Left out, they stay; an empty array clears them.
          maxItems: 10
          items:
            type: object
            required: [verdict, agent]
            additionalProperties: false
            properties:
              verdict: {type: string}
              agent: {type: string}
              cooldown: {type: string, description: 30m if left out; 0s is none.}
        wired: {type: boolean, description: "Needs a project. Whether the agent works there; false also clears its handoffs there."}
        warnings: {type: array, description: Ignored in a request., items: {$ref: "#/components/schemas/Problem"}}
    RunState: {type: string, enum: [intended, started, unconfirmed, waiting, failed, skipped, capped]}
    Run:
      type: object
      required: [id, project, pr, head, agent, from, verdict, depth, state, reason, at]
      additionalProperties: false
      properties:
        id: {type: string, description: Unique within the project.}
        project: {type: string, description: In lower case.}
        pr: {type: integer}
        head: {type: string}
        agent: {type: string}
        from: {type: string, description: "The agent that handed off, if one did."}
        verdict: {type: string, description: "The word that fired it, or push, handoff, gate, retry or rerun."}
        depth: {type: integer}
        state: {$ref: "#/components/schemas/RunState"}
        reason: {type: string}
        at: {type: string, format: date-time}
    Problem:
      type: object
      required: [field, message]
      additionalProperties: false
      properties:
        field: {type: string, example: "handoffs[2].agent"}
        message: {type: string}
    Failure:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {type: string}
        field: {type: string, description: The first problem's.}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
