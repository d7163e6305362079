// Package matrix splits test tasks into CI jobs by what the jobs really cost.
//
// A shard pays its runner's start-up, then runs its legs and everything they need, each task once.
// It takes at least its longest chain of tasks, and is billed in whole minutes. Legs that share
// compilation are therefore cheaper together, which a split by test time alone cannot see.
//
// Split is pure: the same workload gives the same plan, in whatever order its legs are listed.
//
// A shard's tasks are divided among its runner's workers. Given a number of shards, Split finds the
// earliest finish. Otherwise it takes the cheapest plan that meets the later of two deadlines: 5%
// after the earliest finish, and 4% after a split by test time that uses every shard allowed.
// That split slices long legs too, where this saves it more than a minute.
package matrix
