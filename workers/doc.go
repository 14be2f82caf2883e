// Package workers runs tasks on a pool of goroutines. A pool caps how many
// tasks run at once, and saves starting a goroutine and regrowing its stack for
// each of them.
//
// Hand a [Pool] single tasks with [Pool.Go], [Pool.TryGo] and [Pool.Submit].
// For tasks that you wait for, use [Pool.Group], [Async] and [Map]. [Go] is a
// go statement on a shared pool with no limit.
//
// # One outcome a task
//
// A call that returns nil runs its task exactly once, whatever happens after.
// One that returns an error never runs it. What the caller did before the call
// happens before the task starts.
//
// # Nesting
//
// Groups, futures and Map nest without deadlock, even on a pool with one place
// and no queue. Their tasks wait outside the Queue limit, and a task that waits
// for them on its own pool gives up its place until it can go on.
//
// Inside a task, these can still deadlock:
//   - [Pool.Go] or [Pool.Submit] on a full queue: the task keeps its place while
//     it waits for room. Use [Pool.TryGo] or a group.
//   - [Pool.Close], which waits for the task that calls it.
//   - A group's member adding to that group at its limit, as with errgroup. Use
//     [Group.TryGo].
//   - Waiting through another goroutine, a channel, a lock or another pool. The
//     pool cannot see such a wait, so the task keeps its place.
//
// # Tests
//
// A pool belongs to the [testing/synctest] bubble that it was made in, or to
// none. Use it only there, and close it before the bubble ends.
package workers
