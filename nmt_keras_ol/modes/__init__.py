"""One short module for each MODE. They open files and print; they hold no algorithm."""
