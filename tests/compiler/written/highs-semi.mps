NAME        
OBJSENSE
  MAX
ROWS
 N  Obj     
 L  r0      
 G  r1      
 L  r2      
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    x_0       Obj       3
    x_0       r0        1
    x_1       Obj       3
    x_1       r0        1
    x_2       Obj       3
    x_2       r0        1
    n         Obj       1
    n         r0        1
    n         r1        -1
    MARK0001  'MARKER'                 'INTEND'
    f         Obj       -1
    f         r1        1
    MARK0002  'MARKER'                 'INTORG'
    u         Obj       3
    u         r2        2
    MARK0003  'MARKER'                 'INTEND'
    y         Obj       1
    y         r2        1
RHS
    RHS_V     Obj       -7
    RHS_V     r0        5
    RHS_V     r1        -4.5
    RHS_V     r2        11
RANGES
    RANGE     r0        4
BOUNDS
 BV BOUND     x_0     
 BV BOUND     x_1     
 BV BOUND     x_2     
 LI BOUND     n         -3
 UI BOUND     n         7
 FR BOUND     f       
 LI BOUND     u         0
 LO BOUND     y         4
 SC BOUND     y         9
ENDATA
