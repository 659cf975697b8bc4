* ENCODING=ISO-8859-1
NAME          
ROWS
 N  obj1                   
 L  rng                    
 G  c2                     
 L  größe                
 L  a long row name        
 L  an indicator           
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    x_0                      obj1                                          -3
    x_0                      rng                                            1
    x_1                      obj1                                          -3
    x_1                      rng                                            1
    x_2                      obj1                                          -3
    x_2                      rng                                            1
    n                        obj1                                          -1
    n                        rng                                            1
    n                        c2                                            -1
    MARK0001  'MARKER'                 'INTEND'
    f                        obj1                                           1
    f                        c2                                             1
    my y                     obj1                                          -1
    my y                     größe                                        1
    MARK0002  'MARKER'                 'INTORG'
    u                        obj1                                          -2
    u                        größe                                        2
    x8                       obj1                                          -1
    größe                  obj1                                          -1
    größe                  a long row name                                1
    a long name with spaces  obj1                                          -1
    a long name with spaces  a long row name                                1
    a long name with spaces  an indicator                                   1
    a-b                      obj1                                          -1
    a-b                      a long row name                                1
    m_0_0                    obj1                                          -1
    m_0_1                    obj1                                          -1
    m_1_0                    obj1                                          -1
    m_1_1                    obj1                                          -1
    MARK0003  'MARKER'                 'INTEND'
RHS
    rhs                      obj1                                          -7
    rhs                      rng                                            5
    rhs                      c2                                          -4.5
    rhs                      größe                                       11
    rhs                      a long row name                                7
    rhs                      an indicator                                   1
RANGES
    rng                      rng                                            4
BOUNDS
 BV bnd                      x_0                    
 BV bnd                      x_1                    
 BV bnd                      x_2                    
 LO bnd                      n                                             -3
 UP bnd                      n                                              7
 FR bnd                      f                      
 UP bnd                      my y                                           9
 LI bnd                      u                        0
 BV bnd                      x8                     
 UP bnd                      größe                                        3
 UP bnd                      a long name with spaces                        3
 UP bnd                      a-b                                            3
 BV bnd                      m_0_0                  
 BV bnd                      m_0_1                  
 BV bnd                      m_1_0                  
 BV bnd                      m_1_1                  
INDICATORS
 IF an indicator             x_0                                            1
ENDATA
