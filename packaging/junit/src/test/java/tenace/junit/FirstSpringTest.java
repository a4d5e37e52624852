package tenace.junit;

class FirstSpringTest extends SpringBase {}
