#include <iostream>
#include <memory>
#include <stdexcept>

extern "C" int from_the_system(void);

extern "C" void throw_and_print() {
    try {
        throw std::runtime_error(*std::make_shared<std::string>("thrown "));
    } catch (const std::exception & error) {
        std::cout << error.what() << from_the_system() << std::endl;
    }
}
