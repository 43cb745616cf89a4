session-tutorial(7)

# NAME

session-tutorial - a first walk through session(1)

# DESCRIPTION

*session* runs a coding agent in a sandbox, on a private copy-on-write version of your project.
That version is called a _session_. Your real files change only when you run *session commit*.

This tutorial uses Claude Code. Codex and Gemini CLI work the same way. A real agent prints its own
messages too, and may make other edits than those shown here. Some of the hints that *session*
prints are left out, and "..." stands for text that varies or is cut short.

Make a small project to practise on:

```
$ mkdir ~/shop && cd ~/shop
$ printf '%s\n\n' 'port = 80' 'theme = light' 'debug = on' >app.conf
$ git init -q -b main && git add . && git commit -qm start
```

# THE FIRST RUN AND LOGIN

Put *session run* before the command that you would normally type:

```
$ session run claude
session: sessions have a claude login of their own, so that the host's is never spent
hint: log in once (type /login), and every later session has it
session: later sessions share this claude login; 'session logout' clears it
```

If the sandbox does not start, run *session doctor*, which prints the fix.

The agent cannot see your login on the host, so type */login* and then leave the agent. All later
sessions share the new login, in every project. If *ANTHROPIC_API_KEY* is set, the agent can use
that key, without being able to read it, and needs no login. This first session had no name and
changed nothing, so it is removed.

Now give the agent a task, in a session named _port_. The sandbox protects your files, so you can
turn the agent's permission prompts off. A variable keeps the commands short:

```
$ auto=--dangerously-skip-permissions
$ session run -n port --keep claude $auto -p 'Use port 8080, and export it'
session: kept 'port': 1 changed, 1 held
```

*--keep* keeps the session for later. Without it, *run* asks what to do with the changes when the
agent exits. The project itself has not changed:

```
$ grep port app.conf
port = 80
```

Without *-p*, the agent is interactive as usual. If you close the terminal or press *Ctrl-\\*, it goes
on in the background, and *session attach port* returns to it.

# REVIEWING

*status* lists what the agent changed:

```
$ session status port
Session port (stopped) on main: 1 changed, 1 held
Changes:
  M app.conf
Held (apply with 'session commit port --allow .envrc'):
  A .envrc  (a shell runs it on entering the directory)
```

The agent edited _app.conf_ and added _.envrc_. The new file is _held_: *session* will not apply it
without your approval, because direnv would run it on your machine, outside the sandbox.

*diff* shows the changes as a patch. *exec* runs any command in the session, such as your tests:

```
$ session diff port
...
+export PORT=8080
...
-port = 80
+port = 8080
...
$ session exec port grep port app.conf
port = 8080
```

You have now read _.envrc_, so approve it and commit the session:

```
$ session commit port --allow .envrc
session: committed 'port': 1 added, 1 changed
Held, and released by you:
  A .envrc  (a shell runs it on entering the directory)
```

On a terminal, *commit* without *--allow* shows each held change and asks about it. To choose hunk
by hunk, use *session review port* in place of *commit*.

*session commit* makes no git commit of its own, unless you give it *-m* _MESSAGE_. The agent left
its edits uncommitted, so they are now uncommitted edits in your project. If the agent had made git
commits, your branch would have them.

```
$ git status --short
 M app.conf
?? .envrc
$ git add . && git commit -qm 'Use port 8080'
```

# A CONFLICT

You can keep working while an agent runs, and *commit* merges your edits with the agent's. Here you
both change the same line, so the commit stops and changes nothing:

```
$ session run -n theme --keep claude $auto -p 'Use the dark theme'
session: kept 'theme': 1 changed
$ sed -i s/light/blue/ app.conf
$ session commit theme
session: cannot commit 'theme': 1 file conflicts with changes in the project
  app.conf  both changed line 3
```

There are three ways to go on:

- *session commit theme --prefer session* takes the agent's line, and *--prefer project* takes
  yours.
- *session commit theme --markers* puts conflict markers in your file, for you to resolve.
- *session sync theme* puts the markers in the session, for the agent to resolve.

Try the third:

```
$ session sync theme
session: moved 'theme' onto the project as it is now
session: 1 conflict is left in it
  app.conf  both changed line 3
session: the lines that conflict are between markers
$ session exec theme grep -A4 '<<<' app.conf
<<<<<<< project
theme = blue
=======
theme = dark
>>>>>>> session
```

A run with the name of an existing session works on that session's files:

```
$ session run -n theme --keep claude $auto -p 'Resolve the conflict: keep dark'
session: kept 'theme': 1 changed
$ session commit theme
session: committed 'theme': 1 changed
$ grep theme app.conf
theme = dark
```

That run began a new conversation. *session resume theme -- keep dark* would have continued the
agent's last one.

# TWO AGENTS AT ONCE

*-d* starts a session in the background, and prints its name. Each agent has its own version of the
project, so neither sees the other's edits.

```
$ session run -d -n docs claude $auto -p 'Write a README'
docs
$ session run -d -n quiet claude $auto -p 'Turn debug off'
quiet
$ session wait docs quiet
$ session list
NAME   STATE    ACTIVITY  AGE  BRANCH  CHANGES  LINES ...
docs   stopped  done ...
quiet  stopped  done ...
```

*session log docs* shows what that agent printed, and which hosts it connected to. *session top*
shows all sessions live. Commit the sessions in either order:

```
$ session commit docs
session: committed 'docs': 1 added
$ session commit quiet
session: committed 'quiet': 1 changed
$ grep debug app.conf
debug = off
```

# UNDO

A committed session goes to the trash, which keeps it for 14 days. *undo* reverses the last commit,
and brings its session back:

```
$ session undo
session: undid the commit; 'quiet' is back
$ grep debug app.conf
debug = on
```

If you do not want a session's work, discard the session. *undo* can reverse a discard too.

```
$ session discard quiet
session: discarded 'quiet'; 'session undo' brings it back
```

To reverse an earlier commit, name its session. *session list --trash* shows what you can undo.

```
$ session undo docs
session: undid the commit; 'docs' is back
$ ls
app.conf
```

# FROM THREE ATTEMPTS TO A PULL REQUEST

For this part the project needs a remote, and *gh* or *glab*. Put in the URL of an empty repository
of yours:

```
$ git remote add origin https://github.example/you/shop.git
$ git push -qu origin main
```

*--count 3* lets three agents try one task, and *--from main* starts them without your uncommitted
edits. Wait for them, compare their work, and open a pull request for the best:

```
$ session run --from main --count 3 -n try claude $auto -p 'Add a timeout'
try-1
try-2
try-3
$ session wait
$ session diff try-1 try-2
...
-timeout = 10
+timeout = 20
$ session pr try-2 -m 'Add a timeout' --discard-others
...
session: pushed 'try-2' to 'origin'
session: opened a pull request
https://github.example/you/shop/pull/1
...
```

The work is now on the branch _try-2_. Your checkout has not changed, and the dark theme that you
have not committed is not in the request:

```
$ git diff --stat main try-2
 app.conf | 1 +
...
$ git status --short
 M app.conf
```

The session _try-2_ stays. If a reviewer asks for more, run *session resume try-2* with the request
after *--*, and then *session pr try-2* again.

# SEE ALSO

*session*(1) describes every command. *session.ini*(5) shows how to give a session more files or
less network. *session-security*(7) says what the sandbox protects, and what it does not.
