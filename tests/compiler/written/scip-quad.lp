\ SCIP STATISTICS
\   Problem name     : model
\   Variables        : 7 (3 binary, 2 integer, 0 implicit integer, 2 continuous)
\   Constraints      : 4
Maximize
 Obj: +3 x[0] +3 x[1] +3 x[2] +1 n +2 u -1 f +1 y#1 +7
Subject to
 rng_lhs: +1 x[0] +1 x[1] +1 x[2] +1 n >= +1
 rng_rhs: +1 x[0] +1 x[1] +1 x[2] +1 n <= +5
 c2: +1 f -1 n >= -4.5
 c3: +2 u +1 y#1 <= +11
 c4_lhs: +1 u + [ +1 n * n +2 x[0] * x[1] ] >= +1
 c4_rhs: +1 u + [ +1 n * n +2 x[0] * x[1] ] <= +4
Bounds
 0 <= x[0] <= 1
 0 <= x[1] <= 1
 0 <= x[2] <= 1
 -3 <= n <= 7
 f free
 0 <= y#1 <= 9
Binaries
 x[0] x[1] x[2]
Generals
 n u
End
