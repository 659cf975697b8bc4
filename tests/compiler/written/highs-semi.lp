\ File written by HiGHS .lp file handler
max
 obj: +3 x_0 +3 x_1 +3 x_2 +1 n -1 f +3 u +1 y  +7
st
 r0lo: +1 x_0 +1 x_1 +1 x_2 +1 n >= +1
 r0up: +1 x_0 +1 x_1 +1 x_2 +1 n <= +5
 r1: -1 n +1 f >= -4.5
 r2: +2 u +1 y <= +11
bounds
 x_0 <= 1
 x_1 <= 1
 x_2 <= 1
 -3 <= n <= 7
 f free
 4 <= y <= 9
bin
 x_0
 x_1
 x_2
gen
 n
 u
semi
 y
end
