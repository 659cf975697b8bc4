* SCIP STATISTICS
*   Problem name     : model
*   Variables        : 9 (3 binary, 2 integer, 1 implicit integer, 3 continuous)
*   Constraints      : 7
NAME          model
OBJSENSE
  MAX
ROWS
 N  Obj 
 L  rng 
 G  c2 
 L  c3 
 L  indlin_c4 
 L  indlin_c6 
COLUMNS
    INTSTART     'MARKER'                               'INTORG'                              
    x[0]         Obj                                 3  rng                                 1 
    x[1]         Obj                                 3  rng                                 1 
    x[2]         Obj                                 3  rng                                 1 
    n            Obj                                 1  rng                                 1 
    n            c2                                 -1 
    u            indlin_c4                           1  c3                                  2 
    u            indlin_c6                           1  Obj                                 2 
    INTEND       'MARKER'                               'INTEND'                              
    f            Obj                                -1  c2                                  1 
    y#1          Obj                                 1  indlin_c4                           1 
    y#1          c3                                  1 
RHS
    RHS          rng                                 5  c2                               -4.5 
    RHS          c3                                 11  indlin_c4                           2 
    RHS          indlin_c6                           1  Obj                                -7 
RANGES
    RANGE        rng                                 4 
BOUNDS
 BV Bound        x[0]                                  
 BV Bound        x[1]                                  
 BV Bound        x[2]                                  
 LO Bound        n                                  -3 
 UP Bound        n                                   7 
 PL Bound        u                                     
 UP Bound        y#1                                 9 
 FR Bound        f                                     
INDICATORS
 IF indlin_c4    x[0]                                1 
 IF indlin_c6    x[0]                                0 
ENDATA