package tenace.junit;

class SecondSpringTest extends SpringBase {}
